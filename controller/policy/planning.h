/* Private to policy/: the parts of a plan, and what they share. */
#pragma once

#include "policy/plan.h"

/* Adds a step, unless its worker or request has a write in flight. */
void plan_add(Plan *plan, const Step *step);

void plan_move(Plan *plan, Worker *worker, const Transition *transition);
void plan_retire(Plan *plan, Worker *worker, Cause cause);

/* Whether the instant has come. If not, the plan is up for review then. */
bool plan_is_past(Plan *plan, Millis instant);

/* retention.c */
void plan_parked(Plan *plan);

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

/* spawning.c */
void supply_prewarm(Supply *supply);
