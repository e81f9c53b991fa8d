/* protectSessions: when a pool has a disruption budget. */
#pragma once

#include "model/pool.h"

/* A pool that is being deleted, or has an unusable spec, still has sessions to protect. */
static inline int64_t protect_sessions_wanted(const Pool *pool) {
    return pool->spec.protect_sessions;
}
