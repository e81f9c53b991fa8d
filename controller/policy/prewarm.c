#include "policy/prewarm.h"

#include "policy/match.h"

#include <inttypes.h>

bool prewarm_is_early_loss(const Worker *worker, Cause cause, Millis now) {
    return (cause == CAUSE_EXITED || cause == CAUSE_TOO_OLD) && !worker->lifecycle.epoch &&
           now < worker->lifecycle.activated_at + PREWARM_PROBATION && match_is_current(worker);
}

Notice prewarm_notice(const Org *org, const Prewarming *prewarming) {
    static const struct {
        const char *reason, *cause;
    } WORDS[] = {
        [PREWARM_UNHELD] = {"Starting", "the rest are starting"},
        [PREWARM_UNUSABLE] = {"OrgNotReady", "the org can have no workers"},
        [PREWARM_LAPSED] = {"Lapsed", "the org has had no session within its floorMaxIdle"},
        [PREWARM_YIELDING] = {"RequestsWaiting", "the org's waiting requests come first"},
        [PREWARM_ORG_CAP] = {"OrgCapReached", "the org is at its maxWorkers"},
        [PREWARM_POOL_CAP] = {"CapacityExhausted", "the pool is at its maxWorkers"},
        [PREWARM_CEILING] = {"MaxHotIdleReached", "maxHotIdle has no room for another"},
        [PREWARM_BACKING_OFF] = {"BackingOff",
                                 "new workers fail or do not last; see the org's events"},
        [PREWARM_PACED] = {"AwaitingTurn", "the pool's other starts come first"},
    };
    if (prewarming->parked >= org->spec.prewarm)
        return notice_of(REFUSAL_NONE, "Parked", "at least %" PRId64 " parked", org->spec.prewarm);
    return notice_of(REFUSAL_NONE, WORDS[prewarming->hold].reason,
                     "%" PRId64 " of %" PRId64 " parked: %s", prewarming->parked, org->spec.prewarm,
                     WORDS[prewarming->hold].cause);
}
