/* headroom: how many placeholders a pool has, and when one is replaced. */
#pragma once

#include "model/pool_child.h"

#define PRIORITY_UNKNOWN INT64_MAX

int64_t headroom_wanted(const Pool *pool);

/* From when a placeholder is to be replaced even though it is up to date; NEVER if it is sound. */
Millis headroom_replace_from(const PoolChild *placeholder, int64_t worker_priority);
