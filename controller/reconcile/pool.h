/* What is decided for a pool as a whole: whose turn it is, whether its template is sound, and its
 * fixtures. */
#pragma once

#include "reconcile/books.h"

void reconcile_pool(Term *term, Pool *pool);

/* How long until an org may take this turn: 0 or less if now, NEVER if time alone will not do. */
Millis pool_turn_delay(Pool *pool, Turn turn);

void pool_take_turn(Pool *pool, Turn turn);
