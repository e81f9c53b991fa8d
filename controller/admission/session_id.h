/* A session's id: WORKER.<pod><secret><check>. It names its worker, so that any replica finds the
 * session whatever its cache holds. Only its hash is stored. */
#pragma once

#include "model/org.h"

typedef struct SessionId {
    char text[128];
} SessionId;

/* Longer than any POOL-SLOT. */
typedef struct WorkerName {
    char text[80];
} WorkerName;

SessionId session_id_new(const Worker *worker);

/* Whether the text has the form of an id that was issued under this org. That is no proof of a
 * session, but it spares the API server a read for ids that are mistyped or another org's. */
bool session_id_parse(const char *text, const Org *org, SessionId *id);

WorkerName session_id_worker(const SessionId *id);
SessionHash session_id_hash(const SessionId *id);

/* Whether it was issued for this very pod, rather than for an earlier one of the same name. */
bool session_id_names(const SessionId *id, const Worker *worker);

/* Whether it is the session that the worker has now. */
bool session_id_is_on(const SessionId *id, const Worker *worker);
