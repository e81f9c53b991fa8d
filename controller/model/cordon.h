/* Whether a worker's node is on its way out: cordoned, or tainted by an autoscaler for removal. The
 * leader alone watches Nodes, and tells everyone else by an annotation on the pod. */
#pragma once

#include "base/json.h"

typedef enum Cordon {
    CORDON_NONE,
    CORDON_AFTER_SCHEDULING,
    CORDON_TOLERATED, /* the pod was put there although the node was cordoned already */
} Cordon;

Cordon cordon_decode(Json *metadata);

/* The annotations of a patch. */
Json *cordon_patch(Cordon cordon);
