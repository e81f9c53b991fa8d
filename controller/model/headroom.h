/* headroom: the placeholder pods that hold a worker's place on a node until one preempts them. */
#pragma once

#include "model/pool.h"

/* The spec of a placeholder for `worker`, which is a whole pod and may be changed. */
Json *headroom_placeholder_spec(const Pool *pool, Json *worker);
