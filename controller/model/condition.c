#include "model/condition.h"

Condition condition_new(bool status, const char *reason, const char *format, ...) {
    Condition condition = {.status = status};
    TEXT_SET(condition.reason, reason);
    va_list arguments;
    va_start(arguments, format);
    text_vprint(condition.message, sizeof condition.message, format, arguments);
    va_end(arguments);
    return condition;
}
