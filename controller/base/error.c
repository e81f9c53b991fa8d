#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_wrap(Error *error, const char *format, ...) {
    const Error cause = *error;
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    TEXT_PRINT(error->message, "%s: %s", context, cause.message);
}
