/* A server in the test's own process that answers the hooks of all the pool's workers. It serves
 * while the test waits for anything. */
#pragma once

#include "http/server.h"

/* Any such server, on a free port. With TLS it has the cluster's own certificate. */
HttpServer *test_server_start(bool tls, HttpHandler *handler, void *context);

enum {
    HOOK_HANGS = 0
};

typedef struct Hook {
    int status;       /* the answer, or HOOK_HANGS; 204 at first */
    const char *body; /* of the answer; optional */
    Json *calls;      /* the body of each call so far, with its bearer token added as "token" */
} Hook;

typedef struct Hooks {
    Hook activate, reset;
    unsigned port;
} Hooks;

/* Creates the pool, with `changes` as for pool_create(), and its workers' hooks pointed here. */
Hooks *pool_create_hooked(const char *changes);

/* Answers the calls that hang. */
void hooks_answer_hanging(Hooks *hooks, int status);
