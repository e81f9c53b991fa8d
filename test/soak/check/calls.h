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
