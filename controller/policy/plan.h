/* The one policy that decides what is kept, retired and started. It does no I/O and reads no clock:
 * an org's workers and requests go in, and steps come out. Planning again before the steps have
 * landed is safe, because nothing is planned for an object that has a write in flight. */
#pragma once

#include "policy/backoff.h"
#include "policy/pacing.h"
#include "policy/prewarm.h"

/* What the leader's calls of a worker's activate hook have come to. */
typedef enum Activation {
    ACTIVATION_UNTRIED,
    ACTIVATION_TRYING,
    ACTIVATION_DONE,
    ACTIVATION_REFUSED,
} Activation;

/* What a plan needs besides the org: the time, and what only the leader knows. */
typedef struct PlanInputs {
    Millis now;
    Millis
        leases_safe_until; /* no lease expires before, as clients may have been unable to renew */
    bool may_reap;
    bool may_prewarm;
    const StartHistory *history;                       /* NULL means that nothing has failed */
    Activation (*activation_of)(const Worker *worker); /* NULL means that none has been tried */
} PlanInputs;

typedef enum StepKind {
    STEP_MOVE,     /* write `transition` to `worker` */
    STEP_ACTIVATE, /* call the activate hook of `worker` */
    STEP_DELETE,   /* delete the pod of `worker` */
    STEP_SPAWN,    /* create a pod of `profile`, for `request` or, without one, to prewarm */
    STEP_ANSWER,   /* tell `request` why it has no worker; see plan_answer() */
    STEP_DROP,     /* delete `request` */
} StepKind;

typedef struct Step {
    StepKind kind;
    Worker *worker;
    WorkerRequest *request;
    Transition transition;
    Profile profile;
    RefusalCode code; /* of an answer; none means that starts are backing off */
} Step;

typedef struct Plan {
    const Org *org;
    PlanInputs in;

    Step *steps;
    size_t step_count;
    Worker **spared; /* expired, and kept by a floor */
    size_t spared_count;
    Prewarming prewarming;
    int64_t deferred; /* requests that will want a place in the pool, and have none yet */
    bool awaits[POOL_QUEUES];
    Millis review_at; /* when time alone could change the plan */

    /* What the parts of the policy tell one another. */
    Footprint parked; /* the workers that stay parked */
    int64_t reusable; /* those of them that could serve a default request */
    bool early_loss;  /* among those that do not stay */
} Plan;

Plan *plan_new(const Org *org, const PlanInputs *inputs);
void plan_free(Plan *plan);
DEFINE_AUTO(Plan, plan_free)

/* The status that a STEP_ANSWER writes. */
RequestStatus plan_answer(const Plan *plan, RefusalCode code);
