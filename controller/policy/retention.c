/* Which parked workers stay. Each rule looks only at those that the rules before it have kept. */
#include "policy/caps.h"
#include "policy/floor.h"
#include "policy/health.h"
#include "policy/match.h"
#include "policy/planning.h"

/* Pins follow workers that have been parked this long, so that a busy org does not pay a write, and
 * a chance of a conflict, after each release. */
#define PIN_DELAY SECOND

/* The parked workers, most recently parked first. A retired one leaves NULL in its place. */
typedef struct ParkedWorkers {
    Plan *plan;
    Worker **workers;
    size_t count;
} ParkedWorkers;

static void retire(ParkedWorkers *kept, size_t index, Cause cause) {
    plan_retire(kept->plan, TAKE(kept->workers[index]), cause);
}

static Cause unfitness(Plan *plan, const Worker *worker) {
    Millis unready_from = health_unready_from(worker);
    if (health_loss(worker))
        return health_loss(worker);
    if (org_is_draining(plan->org))
        return CAUSE_DRAINED;
    if (worker->pod_status.resized)
        return CAUSE_RESIZED;
    if (plan_is_past(plan, unready_from) && plan_is_past(plan, unready_from + UNREADY_LIMIT))
        return CAUSE_UNREADY;
    return plan_is_past(plan, match_too_old_at(worker)) ? CAUSE_TOO_OLD : CAUSE_NONE;
}

static void retire_expired(ParkedWorkers *kept) {
    Plan *plan = kept->plan;
    FloorTally tally = floor_tally(plan->org, plan->at.now);
    plan_is_past(plan, floor_lapses_at(plan->org));
    for (size_t i = 0; i < kept->count; i++)
        floor_count(&tally, kept->workers[i]);
    for (size_t i = kept->count; i-- > 0;) {
        const Worker *worker = kept->workers[i];
        if (plan_is_past(plan, floor_expiry(worker)) && !floor_spares(&tally, worker))
            retire(kept, i, CAUSE_EXPIRED);
    }
}

/* The longest idle go first. A worker that exceeds the ceiling all alone takes no other with it. */
static void retire_over_ceiling(ParkedWorkers *kept) {
    Plan *plan = kept->plan;
    bool full = false;
    for (size_t i = 0; i < kept->count; i++) {
        const Worker *worker = kept->workers[i];
        if (!worker || (!full && caps_fit_under_ceiling(plan->org, &plan->parked, worker->profile)))
            continue;
        full |= caps_fit_under_ceiling(plan->org, &(Footprint){0}, worker->profile);
        retire(kept, i, CAUSE_OVER_CEILING);
    }
}

static void reap_one_outdated(ParkedWorkers *kept) {
    Plan *plan = kept->plan;
    bool may_reap = plan->at.may_reap;
    for (size_t i = kept->count; i-- > 0;) {
        const Worker *worker = kept->workers[i];
        if (!worker || worker->writes || match_is_current(worker))
            continue;
        if (!may_reap) {
            plan->awaits[POOL_QUEUE_REAP] = true;
            return;
        }
        retire(kept, i, CAUSE_OUTDATED);
        may_reap = false;
    }
}

static void pin_floor_workers(const ParkedWorkers *kept) {
    Plan *plan = kept->plan;
    FloorTally tally = floor_tally(plan->org, plan->at.now);
    for (size_t i = 0; i < kept->count; i++) {
        Worker *worker = kept->workers[i];
        if (!worker)
            continue;
        bool pinned = plan->org->pool->spec.pin_floor_workers &&
                      plan_is_past(plan, worker->lifecycle.since + PIN_DELAY) &&
                      floor_count(&tally, worker);
        if (pinned != worker->lifecycle.evictable)
            continue;
        Transition change = transition_to(worker, WORKER_HOT_IDLE,
                                          pinned ? CAUSE_PINNED : CAUSE_UNPINNED, plan->at.now);
        change.to.evictable = !pinned;
        plan_move(plan, worker, &change);
    }
}

static void take_stock(const ParkedWorkers *kept) {
    Plan *plan = kept->plan;
    plan->spared = memory_zeroed(kept->count, sizeof(Worker *));
    for (size_t i = 0; i < kept->count; i++) {
        Worker *worker = kept->workers[i];
        if (!worker || !match_is_reusable(worker, worker->profile, plan->at.now))
            continue;
        plan->reusable += profile_equal(worker->profile, plan->org->profile);
        if (plan->at.now >= floor_expiry(worker))
            plan->spared[plan->spared_count++] = worker;
    }
}

void plan_parked(Plan *plan) {
    const Org *org = plan->org;
    AUTO(free)
    Worker **workers = memory_zeroed((size_t)org->workers[WORKER_HOT_IDLE].count, sizeof(Worker *));
    ParkedWorkers kept = {plan, workers, 0};
    WORKERS_FOREACH(worker, org, WORKER_HOT_IDLE) {
        Cause cause = unfitness(plan, worker);
        plan->early_loss |= prewarm_is_early_loss(worker, cause, plan->at.now);
        if (cause)
            plan_retire(plan, worker, cause);
        else if (!worker_is_bound_for(worker, WORKER_RETIRED))
            workers[kept.count++] = worker;
    }
    /* Without a version, no floor can tell what it protects; a typo must not cost the workers. */
    if (org_has_version(org) || (!org_refusal(org).refusal && !floor_total(org, plan->at.now)))
        retire_expired(&kept);
    if (!org_has_version(org))
        return;
    retire_over_ceiling(&kept);
    reap_one_outdated(&kept);
    pin_floor_workers(&kept);
    take_stock(&kept);
}
