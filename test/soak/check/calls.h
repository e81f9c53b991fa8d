/* What the clients asked for, and what they saw. */
#pragma once

#include "base/clock.h"
#include "base/collections.h"
#include "base/json.h"

/* A session that reached its client. */
typedef struct RecordedSession {
    char hash[33]; /* of its id, as on the pod */
    char *line;    /* its record, which would be large as a tree */
    bool claimed;
    UT_hash_handle hh;
} RecordedSession;

void calls_load(void);

/* NULL if no client received it. */
RecordedSession *session_of(const char *hash);
RecordedSession *sessions_first(void);

/* Whether one of the org's clients was waiting, for readiness or else for a session, at some time
 * between these two. */
bool calls_were_waiting(const char *org, bool for_readiness, Millis from, Millis to);

/* Whether the org's clients ever asked for a session. */
bool calls_have(const char *org);
