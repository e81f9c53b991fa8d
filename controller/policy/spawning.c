/* When a new pod may be created. */
#include "policy/caps.h"
#include "policy/planning.h"

/* A request is not refused at a cap until the release or discard that its client made just before
 * has had time to reach this process's cache. */
#define CACHE_LAG ((Millis)100)

/* Nor for this long while pods are on their way out: those that have exited go in no time. */
#define DEPARTURE_PATIENCE (3 * SECOND)

RequestStatus plan_answer(const Plan *plan, RefusalCode code) {
    if (code)
        return request_status_of(caps_refusal(plan->org, code));
    const Refusal *error = &plan->in.history->failure->error;
    return (RequestStatus){
        REFUSAL_NONE,
        progress_new(error->reason, "waiting to try again after: %s", error->message)};
}

static void answer(Plan *plan, WorkerRequest *request, RefusalCode code) {
    const RequestStatus status = plan_answer(plan, code);
    if (code != request->status.code ||
        !progress_equal(&status.progress, &request->status.progress))
        plan_add(plan, &(Step){.kind = STEP_ANSWER, .request = request, .code = code});
}

RefusalCode supply_cap_in_the_way(const Supply *supply, Profile profile) {
    const Org *org = supply->plan->org;
    if (org->spec.max_workers != UNLIMITED && caps_org_room(org, profile) <= supply->spawned)
        return REFUSAL_ORG_CAP_REACHED;
    return caps_pool_room(org->pool) <= supply->spawned ? REFUSAL_CAPACITY_EXHAUSTED : REFUSAL_NONE;
}

bool supply_is_backing_off(const Supply *supply) {
    Plan *plan = supply->plan;
    return !plan_is_past(plan, backoff_until(&plan->in.history->failed_starts, plan->org));
}

static void refuse(Plan *plan, WorkerRequest *request, RefusalCode cap) {
    const Org *org = plan->org;
    bool pool_is_full = cap == REFUSAL_CAPACITY_EXHAUSTED;
    bool room_is_coming = pool_is_full ? org->pool->leaving : org->leaving;
    plan->awaits[POOL_QUEUE_ROOM] |= pool_is_full;
    if (plan_is_past(plan, request->seen_at + (room_is_coming ? DEPARTURE_PATIENCE : CACHE_LAG)))
        answer(plan, request, cap);
}

void supply_spawn(Supply *supply, WorkerRequest *request, Profile profile) {
    plan_add(supply->plan, &(Step){.kind = STEP_SPAWN, .request = request, .profile = profile});
    supply->spawned++;
    if (profile_equal(profile, supply->plan->org->profile)) {
        supply->defaults_starting++;
        supply->defaults_spare += !request || request->purpose == PURPOSE_READY;
    }
}

void supply_request(Supply *supply, WorkerRequest *request) {
    Plan *plan = supply->plan;
    RefusalCode cap = supply_cap_in_the_way(supply, request->profile);
    if (!plan_spawn_delay(plan, request)) {
        if (!cap && !supply_is_backing_off(supply)) {
            supply_spawn(supply, request, request->profile);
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
