#include "policy/release.h"

#include "policy/caps.h"
#include "policy/fair_share.h"
#include "policy/health.h"
#include "policy/match.h"
#include "policy/max_worker_age.h"

Cause release_bars_parking(const Worker *worker, Millis now) {
    if (health_loss(worker))
        return health_loss(worker);
    if (worker->pod_status.has_dead_container)
        return CAUSE_EXITED;
    if (org_is_draining(worker->org))
        return CAUSE_DRAINED;
    if (now >= worker_too_old_at(worker))
        return CAUSE_TOO_OLD;
    if (caps_forbid_parking(worker))
        return CAUSE_OVER_CAP;
    return fair_share_yields(worker, now) ? CAUSE_YIELDED : CAUSE_NONE;
}

Transition release_retirement(const Worker *worker, Cause cause, Millis now) {
    Transition retirement = transition_to(worker, WORKER_RETIRED, cause, now);
    retirement.to.session = (SessionHash){""};
    return retirement;
}

Transition release_transition(const Worker *worker, Millis now) {
    Cause cause = release_bars_parking(worker, now);
    return cause ? release_retirement(worker, cause, now)
                 : transition_to(worker, WORKER_HOT_IDLE, CAUSE_RELEASED, now);
}
