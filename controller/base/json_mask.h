/* Parses only the parts of a JSON text that its reader wants. */
#pragma once

#include "base/json.h"

/* The members to keep of an object, or of each object in an array. */
typedef struct JsonFieldMask {
    const char *key;                    /* NULL ends the list */
    const struct JsonFieldMask *within; /* NULL keeps the whole value */
} JsonFieldMask;

#define JSON_FIELDS(...) ((const JsonFieldMask[]){__VA_ARGS__, {NULL, NULL}})

/* Like json_parse() for a Kubernetes object, but what is left out is not checked, and a key counts
 * only if it is spelled without escapes. A NULL mask keeps everything. */
Json *json_parse_masked(const JsonFieldMask *field_mask, const char *text, size_t size,
                        Error *error);
