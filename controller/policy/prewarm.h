/* How an org stands against its prewarm target. */
#pragma once

#include "model/org.h"
#include "model/transition.h"

/* What keeps prewarm from starting another worker. */
typedef enum PrewarmHold {
    PREWARM_UNHELD,
    PREWARM_UNUSABLE, /* the org can have no worker at all */
    PREWARM_LAPSED,
    PREWARM_YIELDING, /* to a request of its org */
    PREWARM_ORG_CAP,
    PREWARM_POOL_CAP,
    PREWARM_CEILING,
    PREWARM_BACKING_OFF,
    PREWARM_PACED,
} PrewarmHold;

typedef struct Prewarming {
    int64_t parked;  /* workers that could serve a default request */
    int64_t missing; /* of the target: neither parked nor starting */
    PrewarmHold hold;
} Prewarming;

/* A worker that lasts this long after its activation was a good start. */
#define PREWARM_PROBATION MINUTE

/* Whether this retirement, if prewarm made up for it at once, might repeat without end. */
bool prewarm_is_early_loss(const Worker *worker, Cause cause, Millis now);

/* How the org stands, in words. */
Notice prewarm_notice(const Org *org, const Prewarming *prewarming);
