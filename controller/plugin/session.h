/* A session, as its client keeps it. */
#pragma once

#include "plugin/errand.h"

typedef struct Session {
    Link *link;
    const char *org;
    Json *grant; /* the shim's answer, with the latest token and lease */
    bool lost;
    Millis renew_at; /* on the steady clock; it may be brought forward */

    /* Private. */
    Errand *renewal;
    bool struggling;
} Session;

/* Waits for a worker and shows the progress. After a signal it returns NULL, or a session that was
 * granted all the same. */
Session *session_acquire(Link *link, Json *wishes, Millis timeout, bool quiet, Error *error);

/* Call it often. Renews when that is due, and returns whether it just has. It says so when the
 * session is lost. */
bool session_tend(Session *session);

/* Releases and frees it, through any trouble that passes. A new signal gives up. */
void session_end(Session *session, bool discard);
