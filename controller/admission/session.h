/* Renews and ends sessions, whichever replica granted them. */
#pragma once

#include "admission/session_id.h"
#include "admission/shim.h"

typedef enum SessionAct {
    SESSION_RENEW,
    SESSION_RELEASE,
    SESSION_DISCARD,
    SESSION_ABANDON,   /* its holder has vanished */
    SESSION_GIVE_BACK, /* its client left before it was granted, so it needs no reset */
} SessionAct;

/* `refusal` is NULL on success. `worker` is set after a renewal. */
typedef void SessionDone(const Refusal *refusal, const Worker *worker, void *context);

typedef struct SessionOp SessionOp;

/* The admission owns the operation. `done` is optional; it runs on a later turn of the loop, and
 * the handle is invalid from then on. */
SessionOp *session_op_start(Admission *admission, const Org *org, const SessionId *id,
                            SessionAct act, SessionDone *done, void *context);

/* The operation goes on, unheard, unless too many do: half a release would cost the worker.
 * Accepts NULL. */
void session_op_detach(SessionOp *op);

/* Drops the oldest of too many detached operations. Its context is the admission. */
void session_ops_shed(void *context);

void session_ops_cancel_all(Admission *admission);

/* {leaseExpiresAt, token} for a worker in a session. */
Json *session_lease_encode(const Admission *admission, const Uid *worker,
                           const WorkerLifecycle *lifecycle);

Refusal session_not_found(const char *org);

/* `worker` is NULL if its pod is gone. */
Refusal session_lost(const SessionId *id, const Worker *worker);
