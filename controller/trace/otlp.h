/* Where and how spans are sent, from the standard OTEL_* variables. Private to this folder. */
#pragma once

#include "base/clock.h"
#include "base/json.h"

enum {
    OTLP_MAX_HEADERS = 16
};

typedef struct OtlpSettings {
    char *url;
    char *headers[OTLP_MAX_HEADERS + 1];
    Millis timeout;
    Millis batch_delay;
    bool ignores_parent; /* records a span even if its caller's was not sampled */
    Json *resource;
} OtlpSettings;

/* NULL if tracing is off. A setting that cannot be honoured is logged. */
OtlpSettings *otlp_settings_new(const char *service);
void otlp_settings_free(OtlpSettings *settings);

/* Sets a key in a list of OTLP attributes. `type` is such as "stringValue". */
void otlp_set_attribute(Json *attributes, const char *key, const char *type, const char *value);
