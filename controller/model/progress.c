#include "model/progress.h"

Progress progress_new(const char *reason, const char *format, ...) {
    Progress progress = {0};
    TEXT_SET(progress.reason, reason);
    va_list arguments;
    va_start(arguments, format);
    text_vprint(progress.message, sizeof progress.message, format, arguments);
    va_end(arguments);
    return progress;
}

bool progress_equal(const Progress *a, const Progress *b) {
    return text_equal(a->reason, b->reason) && text_equal(a->message, b->message);
}
