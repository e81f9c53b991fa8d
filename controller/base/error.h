/* An error is a message with its context. It is logged once, where it is handled. */
#pragma once

#include "base/text.h"

typedef struct Error {
    char message[768];
} Error;

/* Sets the message and yields false, for `return FAIL(error, ...)`. */
#define FAIL(error, ...) (TEXT_PRINT((error)->message, __VA_ARGS__), false)

/* Puts "context: " before the message and yields false. */
#define FAIL_WITHIN(error, ...) (error_wrap(error, __VA_ARGS__), false)

PRINTF_LIKE(2) void error_wrap(Error *error, const char *format, ...);
