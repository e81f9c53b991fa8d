/* Strings. */
#pragma once

#include "base/memory.h"

#include <stdarg.h>

/* A heap copy; NULL for NULL. */
char *text_copy(const char *text);

/* Frees *field and stores a copy of `text`, which may be NULL or *field itself. */
void text_replace(char **field, const char *text);

PRINTF_LIKE(1) __attribute__((returns_nonnull)) char *text_format(const char *format, ...);

/* Formats into a buffer. What does not fit is cut off, at a whole UTF-8 character. */
PRINTF_LIKE(3) void text_print(char *buffer, size_t size, const char *format, ...);
__attribute__((format(printf, 3, 0))) void text_vprint(char *buffer, size_t size,
                                                       const char *format, va_list arguments);
#define TEXT_PRINT(array, ...) text_print(array, sizeof(array), __VA_ARGS__)
#define TEXT_SET(array, text) TEXT_PRINT(array, "%s", text_or(text, ""))

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);

/* What follows `prefix` in `text`, or NULL if the text is NULL or starts otherwise. */
const char *text_after(const char *text, const char *prefix);

/* `text`, unless it is NULL or empty. */
const char *text_or(const char *text, const char *fallback);

/* Cuts white space off both ends, in place, and returns the new start. */
char *text_trim(char *text);

/* The index of `text` among `names`, or -1. NULL entries are skipped. */
int text_index(const char *text, const char *const names[], size_t count);

/* Whether `text` can name a Kubernetes object: a DNS subdomain of at most `limit` characters. */
bool text_is_name(const char *text, size_t limit);

/* A heap copy in which U+FFFD stands for each byte that is not part of a UTF-8 character. */
char *text_as_utf8(const char *text);

/* The same for a terminal: white space becomes a blank, and '?' stands for each other character
 * that would control the terminal or turn the text's direction. */
char *text_printable(const char *text);
