#include "admission/session_answer.h"

char *session_token_new(const Admission *admission, const Worker *worker,
                        const WorkerLifecycle *lifecycle) {
    const TokenClaims claims = {TOKEN_SESSION, lifecycle->epoch, lifecycle->deadline};
    return token_sign(fleet_worker_key(admission->fleet, worker), worker->uid.text, &claims);
}

Refusal session_not_found(const char *org) {
    return refusal_new(REFUSAL_SESSION_NOT_FOUND, NULL,
                       "org \"%s\" has no such session; it may have been released", org);
}

Refusal session_lost(const SessionId *id, const Worker *worker) {
    return worker ? refusal_at(REFUSAL_WORKER_LOST, worker_progress(worker))
                  : refusal_new(REFUSAL_WORKER_LOST, "Deleted", "worker %s: its pod is gone",
                                session_id_worker(id).text);
}

void session_report_renewal(const Admission *admission, Caller *caller, const Worker *worker) {
    AUTO(free) char *token = session_token_new(admission, worker, &worker->lifecycle);
    caller->on->renewed(&(SessionLease){worker->lifecycle.deadline, token}, caller->context);
}
