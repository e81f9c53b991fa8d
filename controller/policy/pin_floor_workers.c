/* pinFloorWorkers: the parked workers that floors count on are closed to autoscalers. Not
 * on a cordoned node, though: Karpenter's drain would wait for them for ever. */
#include "policy/floor.h"
#include "policy/planning.h"

/* Pins follow workers that have been parked this long, so that a busy org does not pay a write, and
 * a chance of a conflict, after each release. */
#define PIN_DELAY SECOND

void plan_pin_floor_workers(ParkedWorkers *parked) {
    Plan *plan = parked->plan;
    FloorTally tally = floor_tally(plan->org, plan->in.now);
    for (size_t i = 0; i < parked->count; i++) {
        Worker *worker = parked->workers[i];
        if (!worker)
            continue;
        bool pinned = plan->org->pool->spec.pin_floor_workers && !worker->cordon &&
                      plan_is_past(plan, worker->lifecycle.since + PIN_DELAY) &&
                      floor_count(&tally, worker);
        if (pinned != worker->lifecycle.evictable && !worker->needs_rewrite)
            continue;
        Transition change = transition_to(worker, WORKER_HOT_IDLE,
                                          pinned ? CAUSE_PINNED : CAUSE_UNPINNED, plan->in.now);
        change.to.evictable = !pinned;
        plan_move(plan, worker, &change);
    }
}
