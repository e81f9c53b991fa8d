/* One call to the shim. It goes on while the plugin waits for anything. */
#pragma once

#include "model/refusal.h"
#include "plugin/link.h"

typedef struct ErrandOptions {
    const char *method;
    const char *namespace, *org, *path;
    Json *body;     /* optional */
    Millis timeout; /* of the whole call */
    bool stream;
} ErrandOptions;

typedef struct Errand {
    bool done;
    Json *answer;    /* once done: an object if it succeeded, or else NULL */
    Refusal problem; /* then why not; no refusal if no shim answered */
    Progress status; /* a stream's latest progress; its reason is empty before the first */

    /* Private. */
    Link *link;
    unsigned generation;
    HttpCall *call;
    struct evbuffer *unread;
    char event[16];
} Errand;

/* If the link cannot be prepared, the errand is done at once. */
Errand *errand_start(Link *link, const ErrandOptions *options);

/* Leaves the call if it is not done. Accepts NULL. */
void errand_free(Errand *errand);
DEFINE_AUTO(Errand, errand_free)

/* Whether it failed in a way that another shim, or a moment, may cure. */
bool errand_may_work_later(const Errand *errand);

/* Why it failed, with the refusal's code. */
ShortText errand_failure(const Errand *errand);

/* The value of a --timeout, for a waiting call. Ends the process if it is none. */
Millis errand_timeout_of(const Command *command, const char *text);
