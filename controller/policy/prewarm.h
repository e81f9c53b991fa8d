/* How an org stands against its prewarm target. */
#pragma once

#include "model/condition.h"
#include "model/org.h"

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

/* The org's condition Prewarmed. */
Condition prewarm_condition(const Org *org, const Prewarming *prewarming);
