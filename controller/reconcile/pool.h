/* What is decided for a pool as a whole: whose turn it is, whether its template is sound, and its
 * children. */
#pragma once

#include "reconcile/leader_state.h"

void reconcile_pool(Leader *leader, Pool *pool);

/* How long until an org may take this turn: 0 or less if now, NEVER if time alone will not do. */
Millis pool_turn_delay(Pool *pool, PoolQueue queue);

void pool_take_turn(Pool *pool, PoolQueue queue);
