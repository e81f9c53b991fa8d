/* Parses only the parts of a JSON text that its reader wants. */
#pragma once

#include "base/json.h"

/* The members to keep of an object, or of each object in an array. */
typedef struct Outline {
    const char *key;              /* NULL ends the list */
    const struct Outline *within; /* NULL keeps the whole value */
} Outline;

#define OUTLINE(...) ((const Outline[]){__VA_ARGS__, {NULL, NULL}})

/* Like json_parse() for a Kubernetes object, but what is left out is not checked, and a key counts
 * only if it is spelled without escapes. A NULL outline keeps everything. */
Json *outline_parse(const Outline *outline, const char *text, size_t size, Error *error);
