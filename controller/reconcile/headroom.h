/* headroom: what must be known before a placeholder is created. */
#pragma once

#include "reconcile/leader.h"

/* PRIORITY_UNKNOWN until the API server has told it for the pool's present template. */
int64_t headroom_worker_priority(Pool *pool);

/* Completes the placeholder, and says whether it may be created now. If not, the pool is reviewed
 * again when more is known. It may start the pool's RETRIED_HEADROOM write, which must be free. */
bool headroom_prepare_create(Leader *leader, Pool *pool, Json *placeholder);
