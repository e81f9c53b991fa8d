/* A list of header fields, kept in a buffer as each name and value followed by a NUL. */
#pragma once

#include "net/buffer.h"

#include <stdbool.h>

typedef struct HeaderField {
    const char *name;
    const char *value;
} HeaderField;

/* Steps to the next field, or from all zeros to the first. Returns false at the end. */
bool headers_next(const ByteBuffer *headers, HeaderField *field);

/* The value of the first field of that name, in any case; or NULL. */
const char *headers_find(const ByteBuffer *headers, const char *name);

/* Replaces the field of that name. A value with a line break only removes it. */
void headers_set(ByteBuffer *headers, const char *name, const char *value);

/* Whether an Accept field names exactly that media type, with a weight above 0. */
bool headers_accept(const ByteBuffer *headers, const char *media_type);
