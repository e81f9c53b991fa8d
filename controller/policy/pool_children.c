#include "policy/pool_children.h"

/* A node that rejects each placeholder at once must not be sent the next at once. */
#define SHORTEST_LIFE (10 * SECOND)

/* A pool that is being deleted still has sessions to protect, but starts no more workers. */
static int64_t count_wanted(const Pool *pool, PoolChildKind kind) {
    if (kind == POOL_CHILD_BUDGET)
        return pool->spec.protect_sessions;
    return pool->meta.deleting || pool->spec.problem ? 0 : pool->spec.headroom.slots;
}

static bool has_ended(ChildPlan *plan, const PoolChild *child, Millis now) {
    if (!child->pod_status.exited)
        return false;
    Millis due = child->created + SHORTEST_LIFE;
    if (now < due)
        plan->review_at = millis_min(plan->review_at, due);
    return now >= due;
}

ChildPlan child_plan(const Pool *pool, PoolChildKind kind, const PoolChild *children, Millis now) {
    ChildPlan plan = {.wanted = count_wanted(pool, kind), .vacant = -1, .review_at = NEVER};
    if (!plan.wanted && !children)
        return plan;

    const Version digest = plan.wanted ? pool_child_digest(pool, kind) : (Version){""};
    AUTO(free) bool *taken = memory_zeroed((size_t)plan.wanted, sizeof *taken);
    for (const PoolChild *child = children; child; child = child->next) {
        bool owned = owners_include(&child->owners, pool);
        bool in_slot = child->slot >= 0 && child->slot < plan.wanted;
        if (in_slot)
            taken[child->slot] = true;
        /* One that an earlier pool of this name left behind goes only if it is in the way. */
        if (child->pod_status.terminating || (!owned && !in_slot))
            continue;
        if (!owned || !in_slot || !text_equal(child->digest.text, digest.text) ||
            has_ended(&plan, child, now))
            plan.unwanted = child;
        else if (child->pod_status.ready && !child->pod_status.exited)
            plan.ready++;
        else
            plan.unready = child;
    }
    for (int64_t slot = plan.wanted; slot-- > 0 && !pool->meta.deleting;)
        if (!taken[slot])
            plan.vacant = slot;
    return plan;
}
