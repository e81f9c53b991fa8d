/* The `traceparent` header of W3C Trace Context. */
#pragma once

#include <stdbool.h>

enum {
    TRACE_ID_LENGTH = 32,
    SPAN_ID_LENGTH = 16
};

typedef struct TraceParent {
    char trace_id[TRACE_ID_LENGTH + 1];
    char span_id[SPAN_ID_LENGTH + 1];
    bool sampled;
} TraceParent;

/* Accepts NULL. Writes `parent` only on success. */
bool traceparent_parse(const char *traceparent, TraceParent *parent);
