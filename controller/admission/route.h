/* Which call of the API a method and a path mean. */
#pragma once

#include "model/meta.h"
#include "model/refusal.h"

typedef enum Endpoint {
    ENDPOINT_GET_READY,
    ENDPOINT_AWAIT_READY,
    ENDPOINT_ACQUIRE,
    ENDPOINT_RENEW,
    ENDPOINT_RELEASE,
} Endpoint;

typedef struct Route {
    Endpoint endpoint;
    char namespace[NAME_LIMIT + 1];
    char org[NAME_LIMIT + 1];
    char session[160]; /* as sent, and not checked yet */
    const char *allow; /* the path's methods, with REFUSAL_METHOD_NOT_ALLOWED */
} Route;

/* The namespace and the org are valid names unless it refuses. */
RefusalCode route_parse(const char *method, const char *path, Route *route);

/* The words for a refusal of route_parse(). */
Refusal route_notice(const Route *route, RefusalCode refusal);
