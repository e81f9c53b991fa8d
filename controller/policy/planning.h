/* Private to policy/: the parts of a plan, and what they share. */
#pragma once

#include "policy/plan.h"

/* Adds a step, unless its worker or request has a write in flight. */
void plan_add(Plan *plan, const Step *step);

void plan_move(Plan *plan, Worker *worker, const Transition *transition);
void plan_retire(Plan *plan, Worker *worker, Cause cause);

/* Whether the instant has come. If not, the plan is up for review then. */
bool plan_is_past(Plan *plan, Millis instant);

/* The parked workers that the rules so far have kept, most recently parked first. One that is
 * retired leaves NULL in its place. */
typedef struct ParkedWorkers {
    Plan *plan;
    Worker **workers;
    size_t count;
} ParkedWorkers;

/* retention.c: applies the four rules below, in their order. */
void plan_parked(Plan *plan);
void parked_retire(ParkedWorkers *parked, size_t index, Cause cause);

/* Each is in the file that bears its name. */
void plan_ttl(ParkedWorkers *parked);
void plan_max_hot_idle(ParkedWorkers *parked);
void plan_version_reaper(ParkedWorkers *parked);
void plan_pin_floor_workers(ParkedWorkers *parked);

/* startup.c: retires a starting worker that cannot succeed, and says whether it did. */
bool plan_abort_start(Plan *plan, Worker *worker);

/* startup.c: moves a start along. `request` is whom it is for now, or NULL. */
void plan_start(Plan *plan, Worker *worker, const WorkerRequest *request);

/* demand.c: matches requests with starting workers, and starts more. */
void plan_demand(Plan *plan);

/* What a plan has started so far, and the room that this leaves. */
typedef struct Supply {
    Plan *plan;
    int64_t spawned;
    int64_t defaults_starting; /* default workers on their way, old and new */
    int64_t defaults_spare;    /* default workers, parked or starting, that no request will take */
    bool unmet;                /* a request is going without */
} Supply;

/* spawning.c: starts a worker for a request, or tells it why not. */
void supply_request(Supply *supply, WorkerRequest *request);

/* spawning.c: the cap that forbids one more pod of this profile, or none. */
RefusalCode supply_cap_in_the_way(const Supply *supply, Profile profile);
bool supply_is_backing_off(const Supply *supply);
void supply_spawn(Supply *supply, WorkerRequest *request, Profile profile);

/* spawn_delay.c: whether the request should wait for a release before a pod is started for it. */
bool plan_spawn_delay(Plan *plan, const WorkerRequest *request);

/* prewarm.c */
void plan_prewarm(Supply *supply);
