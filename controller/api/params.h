/* What a call asks for, from its body and its query. */
#pragma once

#include "api/endpoints.h"

#define DEFAULT_TIMEOUT (5 * MINUTE)
#define LONGEST_TIMEOUT HOUR

typedef struct Params {
    Millis timeout;
    bool auto_start;
    Profile profile; /* 0 where the call does not choose */
    Millis ttl;      /* or TTL_INHERITED */
    bool queue;
    bool hold;
    bool discard;
} Params;

/* Refuses whatever the endpoint does not take. The body need not end in NUL. */
bool params_parse(const Endpoint *endpoint, const char *body, size_t size, const char *query,
                  Params *params, Error *error);
