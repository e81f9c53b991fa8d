/* Which endpoint a method and a path mean. */
#pragma once

#include "api/endpoints.h"

typedef struct Route {
    const Endpoint *endpoint;
    char namespace[NAME_LIMIT + 1];
    char org[NAME_LIMIT + 1];
    char session[160]; /* as sent, and not checked yet */
    char allow[32];    /* the path's methods, with REFUSAL_METHOD_NOT_ALLOWED */
} Route;

/* `route` starts zeroed. The namespace and the org are valid names unless it refuses. */
Refusal route_parse(const char *method, const char *path, Route *route);
