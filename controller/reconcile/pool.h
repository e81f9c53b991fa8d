/* What is decided for a pool as a whole: whose turn it is, whether its template is sound, and its
 * children. */
#pragma once

#include "reconcile/leader_state.h"

void reconcile_pool(Leader *leader, Pool *pool);

/* See pacing_delay(). */
Millis pool_queue_delay(Pool *pool, PoolQueue queue);

void pool_queue_served(Pool *pool, PoolQueue queue);
