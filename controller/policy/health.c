#include "policy/health.h"

Millis health_unready_from(const Worker *worker) {
    const Vitals *vitals = &worker->vitals;
    Millis activated_at = worker->standing.activated_at;
    if (vitals->ready)
        return NEVER;
    bool relapsed = vitals->was_ready || vitals->unready_since > activated_at;
    return relapsed ? vitals->unready_since : activated_at + READINESS_GRACE;
}

bool health_is_good(const Worker *worker, Millis now) {
    const Vitals *vitals = &worker->vitals;
    if (worker_is_leaving(worker) || vitals->resized || !worker->ip)
        return false;
    return vitals->ready || (!vitals->was_ready && now < health_unready_from(worker));
}

Cause health_loss(const Worker *worker) {
    if (worker->vitals.terminating)
        return CAUSE_DELETED;
    return worker->vitals.exited ? CAUSE_EXITED : CAUSE_NONE;
}
