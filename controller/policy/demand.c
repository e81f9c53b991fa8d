/* Matches requests with workers. In order of arrival, a session's request keeps the start that is
 * already its own, else leaves it to its shim to take a parked worker, else adopts a start that
 * nobody waits for; only then does it ask for a new pod. */
#include "model/org_index.h"
#include "policy/caps.h"
#include "policy/match.h"
#include "policy/planning.h"
#include "policy/readiness.h"

/* How long a shim gets to notice a parked worker that suits its request. One whose watch lags
 * would see a new worker no sooner, so this is as long as it may serve without news. */
#define CLAIM_WINDOW (30 * SECOND)

typedef struct Demand {
    WorkerRequest *request;
    bool has_worker;
    bool served;
    UT_hash_handle hh;
} Demand;

/* A starting worker that may still succeed. */
typedef struct Start {
    Worker *worker;
    const WorkerRequest *request;
} Start;

/* How far the requests of one profile have used up the workers that they might have. */
typedef struct ProfileCursor {
    Profile profile;
    const Worker *parked;
    bool none_parked;
    size_t next_start;
    UT_hash_handle hh;
} ProfileCursor;

typedef struct Matching {
    Plan *plan;
    Supply supply;
    Demand *demands;        /* by name */
    ProfileCursor *cursors; /* by profile */
    ProfileCursor *next_cursor;
    Start *starts;
    size_t start_count;
    int64_t reuse_room;
} Matching;

static Demand *demand_of(const Matching *matching, const Worker *worker) {
    Demand *demand;
    HASH_FIND_STR(matching->demands, worker->lifecycle.request.text, demand);
    return demand;
}

/* A readiness request outlives its deadline while a worker is on its way, to hear the outcome. */
static bool is_over(Plan *plan, const WorkerRequest *request) {
    const Org *org = plan->org;
    if (request->closed || org_is_draining(org) || request->status.code == REFUSAL_START_FAILED)
        return true;
    if (request->purpose == PURPOSE_READY &&
        (request->status.code || readiness_is_running(org, plan->in.now)))
        return true;
    if (request->purpose == PURPOSE_READY && match_starting(org, request->profile))
        return false;
    return plan_is_past(plan, request->deadline);
}

static void drop(Plan *plan, WorkerRequest *request) {
    plan_add(plan, &(Step){.kind = STEP_DROP, .request = request});
}

/* A request for another version comes from a shim that is behind or ahead of this process. One of
 * the two will catch up. */
static void gather_demands(Matching *matching, Demand *storage) {
    Plan *plan = matching->plan;
    for (WorkerRequest *request = plan->org->requests; request; request = request->hh.next) {
        if (is_over(plan, request)) {
            drop(plan, request);
        } else if (org_has_version(plan->org) &&
                   text_equal(request->version.text, plan->org->version.text)) {
            Demand *demand = storage++;
            demand->request = request;
            HASH_ADD_KEYPTR(hh, matching->demands, request->name.text, strlen(request->name.text),
                            demand);
        }
    }
}

static void find_served(const Matching *matching) {
    for (WorkerState state = WORKER_HOT; matching->demands && state <= WORKER_RETIRED; state++)
        WORKERS_FOREACH(worker, matching->plan->org, state) {
            Demand *demand = demand_of(matching, worker);
            if (demand && (state != WORKER_RETIRED || worker->lifecycle.epoch > 0))
                demand->served = true;
        }
}

/* Those furthest along come first, for adoption. A doomed worker holds on to its request until it
 * is retired, so that the request hears of the failure instead of starting another. */
static void gather_starts(Matching *matching) {
    static const WorkerState ORDER[] = {WORKER_ACTIVATING, WORKER_RESERVED, WORKER_IDLE};
    Plan *plan = matching->plan;
    for (size_t i = 0; i < COUNT_OF(ORDER); i++)
        WORKERS_FOREACH(worker, plan->org, ORDER[i]) {
            Demand *demand = demand_of(matching, worker);
            bool bound = demand && !demand->has_worker && !demand->served;
            if (bound)
                demand->has_worker = true;
            if (plan_abort_start(plan, worker)) {
                matching->supply.unmet = true;
                continue;
            }
            matching->starts[matching->start_count++] =
                (Start){worker, bound ? demand->request : NULL};
            matching->supply.defaults_starting += match_is_compatible(worker, plan->org->profile);
        }
}

static ProfileCursor *cursor_of(Matching *matching, Profile profile) {
    ProfileCursor *cursor;
    HASH_FIND(hh, matching->cursors, &profile, sizeof profile, cursor);
    if (!cursor) {
        cursor = matching->next_cursor++;
        cursor->profile = profile;
        HASH_ADD(hh, matching->cursors, profile, sizeof profile, cursor);
    }
    return cursor;
}

static bool leave_to_shim(Matching *matching, ProfileCursor *cursor, const WorkerRequest *request) {
    Plan *plan = matching->plan;
    if (cursor->none_parked || matching->reuse_room <= matching->supply.spawned)
        return false;
    const Worker *parked =
        match_next_parked(plan->org, cursor->parked, cursor->profile, plan->in.now);
    cursor->none_parked = !parked;
    if (!parked ||
        plan_is_past(plan, millis_max(request->seen_at, parked->lifecycle.since) + CLAIM_WINDOW))
        return false;
    cursor->parked = parked;
    matching->reuse_room--;
    /* It may be one that this plan retires, and so was never counted as spare. */
    if (profile_equal(cursor->profile, plan->org->profile) && matching->supply.defaults_spare > 0)
        matching->supply.defaults_spare--;
    return true;
}

static bool adopt(Matching *matching, ProfileCursor *cursor, const WorkerRequest *request) {
    while (cursor->next_start < matching->start_count) {
        Start *start = &matching->starts[cursor->next_start++];
        if (!start->request && match_is_compatible(start->worker, cursor->profile)) {
            start->request = request;
            return true;
        }
    }
    return false;
}

static void meet_sessions(Matching *matching) {
    for (Demand *demand = matching->demands; demand; demand = demand->hh.next) {
        WorkerRequest *request = demand->request;
        if (demand->served)
            drop(matching->plan, request);
        if (demand->served || demand->has_worker || request->purpose != PURPOSE_SESSION)
            continue;
        ProfileCursor *cursor = cursor_of(matching, request->profile);
        if (!leave_to_shim(matching, cursor, request) && !adopt(matching, cursor, request))
            supply_request(&matching->supply, request);
    }
}

/* Any default worker on its way will do, even a doomed one: its failure is the request's outcome.
 */
static void meet_readiness(Matching *matching) {
    const Org *org = matching->plan->org;
    for (Demand *demand = matching->demands; demand; demand = demand->hh.next)
        if (demand->request->purpose == PURPOSE_READY && !matching->supply.defaults_starting &&
            profile_equal(demand->request->profile, org->profile) && !org->leaving &&
            !match_starting(org, org->profile))
            supply_request(&matching->supply, demand->request);
}

void plan_demand(Plan *plan) {
    const Org *org = plan->org;
    size_t requests = HASH_COUNT(org->requests);
    AUTO(free) Demand *demands = memory_zeroed(requests, sizeof *demands);
    AUTO(free) ProfileCursor *cursors = memory_zeroed(requests, sizeof *cursors);
    AUTO(free) Start *starts = memory_zeroed((size_t)org_starting_count(org), sizeof *starts);
    Matching matching = {.plan = plan,
                         .supply = {.plan = plan, .defaults_spare = plan->reusable},
                         .next_cursor = cursors,
                         .starts = starts,
                         .reuse_room = caps_reuse_room(org)};

    gather_demands(&matching, demands);
    find_served(&matching);
    gather_starts(&matching);
    meet_sessions(&matching);
    meet_readiness(&matching);
    for (size_t i = 0; i < matching.start_count; i++) {
        plan_start(plan, starts[i].worker, starts[i].request);
        matching.supply.defaults_spare +=
            !starts[i].request && match_is_compatible(starts[i].worker, org->profile);
    }
    plan_prewarm(&matching.supply);
    HASH_CLEAR(hh, matching.demands);
    HASH_CLEAR(hh, matching.cursors);
}
