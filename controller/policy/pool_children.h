/* Which of a pool's children should exist. A child is never edited: one that differs is deleted,
 * which leaves its slot to be filled. */
#pragma once

#include "model/pool_child.h"

typedef struct ChildPlan {
    int64_t wanted;
    int64_t ready;
    const PoolChild *unready;  /* a wanted one that is not ready, or NULL */
    const PoolChild *unwanted; /* one to delete, or NULL */
    int64_t vacant;            /* a slot to fill, or -1 */
    Millis review_at;
} ChildPlan;

/* `children` lists those of this kind that bear the pool's name. The priority may be
 * PRIORITY_UNKNOWN. */
ChildPlan child_plan(const Pool *pool, PoolChildKind kind, const PoolChild *children,
                     int64_t worker_priority, Millis now);
