/* The soak's own writes to the API server. They are sent one at a time, in order, and each is
 * repeated until it has been taken. */
#pragma once

#include "kube/client.h"

typedef struct ApiWrite {
    KubeVerb verb;
    const KubeResource *resource;
    bool cluster_scoped;
    const char *name, *subresource; /* the latter is optional, and must be a literal */
    void (*done)(const char *name, Json *answer); /* optional */
} ApiWrite;

void api_writes_start(KubeClient *kube);

/* The body is JSON whose strings may have single quotes. Of two fields with one name, the later
 * holds. The name is filled in. A patch whose object is gone, or whose precondition fails, is
 * dropped. */
PRINTF_LIKE(2) void api_write(ApiWrite write, const char *body_format, ...);

bool api_writes_done(void);
