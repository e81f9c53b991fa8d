/* What callers are told about a session: its tokens, and why it is not there. */
#pragma once

#include "admission/private.h"
#include "admission/session_id.h"

/* The token that opens the worker for the session that `lifecycle` describes. */
char *session_token_new(const Admission *admission, const Worker *worker,
                        const WorkerLifecycle *lifecycle);

Refusal session_not_found(const char *org);

/* `worker` is NULL if its pod is gone. */
Refusal session_lost(const SessionId *id, const Worker *worker);

/* Tells the caller of the lease that the worker has now. */
void session_report_renewal(const Admission *admission, Caller *caller, const Worker *worker);
