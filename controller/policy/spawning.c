/* When a new pod may be created. */
#include "policy/caps.h"
#include "policy/floor.h"
#include "policy/match.h"
#include "policy/planning.h"

/* A request is not refused at a cap until the release or discard that its client made just before
 * has had time to reach this process's cache. */
#define CACHE_LAG ((Millis)100)

/* Nor for this long while pods are on their way out: those that have exited go in no time. */
#define DEPARTURE_PATIENCE (3 * SECOND)

Notice plan_answer(const Org *org, Refusal refusal) {
    if (refusal)
        return caps_notice(org, refusal);
    return notice_of(REFUSAL_NONE, org->failure.reason, "waiting to try again after: %s",
                     org->failure.message);
}

static void answer(Plan *plan, WorkerRequest *request, Refusal refusal) {
    const Notice notice = plan_answer(plan->org, refusal);
    if (!notice_equal(&notice, &request->answer))
        plan_add(plan, &(Step){.kind = STEP_ANSWER, .request = request, .refusal = refusal});
}

static Refusal cap_in_the_way(const Supply *supply, Profile profile) {
    const Org *org = supply->plan->org;
    if (org->spec.max_workers != UNLIMITED && caps_org_room(org, profile) <= supply->spawned)
        return REFUSAL_ORG_CAP_REACHED;
    return caps_pool_room(org->pool) <= supply->spawned ? REFUSAL_CAPACITY_EXHAUSTED : REFUSAL_NONE;
}

static bool is_backing_off(Plan *plan) {
    const StartFailure *failure = org_failure(plan->org);
    return failure && !plan_is_past(plan, failure->retry_at);
}

/* A parked worker is as good as busy: a request gets here only if earlier ones are about to take
 * them all. Between one session and the next, a burst's only worker is parked. */
static bool expects_release(Plan *plan, const WorkerRequest *request) {
    const Org *org = plan->org;
    if (!org->pool->spec.spawn_delay ||
        plan_is_past(plan, request->seen_at + org->pool->spec.spawn_delay))
        return false;
    for (WorkerState state = WORKER_HOT; state <= WORKER_HOT_IDLE; state++)
        WORKERS_FOREACH(worker, org, state)
            if (match_is_reusable(worker, request->profile, plan->at.now))
                return true;
    return false;
}

static void refuse(Plan *plan, WorkerRequest *request, Refusal cap) {
    const Org *org = plan->org;
    bool pool_is_full = cap == REFUSAL_CAPACITY_EXHAUSTED;
    bool room_is_coming = pool_is_full ? org->pool->leaving : org->leaving;
    plan->awaits[POOL_QUEUE_ROOM] |= pool_is_full;
    if (plan_is_past(plan, request->seen_at + (room_is_coming ? DEPARTURE_PATIENCE : CACHE_LAG)))
        answer(plan, request, cap);
}

static void spawn(Supply *supply, WorkerRequest *request, Profile profile) {
    plan_add(supply->plan, &(Step){.kind = STEP_SPAWN, .request = request, .profile = profile});
    supply->spawned++;
    if (profile_equal(profile, supply->plan->org->profile)) {
        supply->defaults_starting++;
        supply->defaults_spare += !request || request->purpose == PURPOSE_READY;
    }
}

void supply_request(Supply *supply, WorkerRequest *request) {
    Plan *plan = supply->plan;
    Refusal cap = cap_in_the_way(supply, request->profile);
    if (!expects_release(plan, request)) {
        if (!cap && !is_backing_off(plan)) {
            spawn(supply, request, request->profile);
            return;
        }
        if (cap)
            refuse(plan, request, cap);
        else
            answer(plan, request, REFUSAL_NONE);
    }
    plan->deferred += cap != REFUSAL_ORG_CAP_REACHED;
    supply->unmet = true;
}

/* Whether one more default worker could stay parked, after those that are already on their way. */
static bool ceiling_has_room(const Supply *supply) {
    const Plan *plan = supply->plan;
    Footprint parked = plan->parked;
    int64_t coming = supply->defaults_spare - plan->reusable;
    for (int64_t i = 0; i < coming; i++)
        if (!caps_fit_under_ceiling(plan->org, &parked, plan->org->profile))
            return false;
    return caps_fit_under_ceiling(plan->org, &parked, plan->org->profile);
}

static bool is_losing_workers(Plan *plan) {
    const EarlyLosses *losses = &plan->org->early_losses;
    return plan->early_loss || (text_equal(losses->version.text, plan->org->version.text) &&
                                !plan_is_past(plan, losses->retry_at));
}

static PrewarmHold prewarm_hold(const Supply *supply, bool my_turn) {
    Plan *plan = supply->plan;
    const Org *org = plan->org;
    if (!org_has_version(org) || org_is_draining(org))
        return PREWARM_UNUSABLE;
    if (plan_is_past(plan, floor_lapses_at(org)))
        return PREWARM_LAPSED;
    if (supply->unmet)
        return PREWARM_YIELDING;
    Refusal cap = cap_in_the_way(supply, org->profile);
    if (cap == REFUSAL_ORG_CAP_REACHED)
        return PREWARM_ORG_CAP;
    if (!ceiling_has_room(supply))
        return PREWARM_CEILING;
    if (is_backing_off(plan) || is_losing_workers(plan))
        return PREWARM_BACKING_OFF;
    if (cap)
        return PREWARM_POOL_CAP;
    return my_turn ? PREWARM_UNHELD : PREWARM_PACED;
}

void supply_prewarm(Supply *supply) {
    Plan *plan = supply->plan;
    const Org *org = plan->org;
    PrewarmHold hold = PREWARM_UNHELD;
    for (bool my_turn = plan->at.may_prewarm; !hold && supply->defaults_spare < org->spec.prewarm;
         my_turn = false) {
        hold = prewarm_hold(supply, my_turn);
        if (!hold)
            spawn(supply, NULL, org->profile);
    }
    plan->awaits[POOL_QUEUE_PREWARM] = hold == PREWARM_POOL_CAP || hold == PREWARM_PACED;
    plan->prewarming =
        (Prewarming){plan->reusable, hold ? org->spec.prewarm - supply->defaults_spare : 0, hold};
}
