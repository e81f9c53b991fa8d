/* Clients that ask for a session, release it, and ask again. They go on only while the test
 * advances them. */
#pragma once

#include "support/shim.h"

typedef struct LoadOptions {
    const Server *shims[3]; /* each call goes to the next of them */
    const char *org;        /* with `orgs`, the start of their names: "org-" for org-0, org-1... */
    int orgs;
    int clients;
    const char *body;
    Millis patience; /* after which a client hangs up and asks again; 0 means never */
    Millis session;  /* how long it keeps its worker */
    Millis pause;    /* after a refusal */
} LoadOptions;

typedef struct Load {
    LoadOptions options;
    int sessions, refusals, hang_ups;
    bool stopping;
    struct LoadClient *clients;
} Load;

Load *load_start(const LoadOptions *options);

/* Always true, for use in a condition that is waited on. */
bool load_advance(Load *load);

void load_await_sessions(Load *load, int sessions);

/* Lets each client finish the call and the session that it has. */
void load_stop(Load *load);
