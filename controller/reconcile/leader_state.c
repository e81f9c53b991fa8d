#include "reconcile/leader_state.h"

LeaderOrgState *leader_org_state(Org *org) {
    if (!org->userdata)
        org->userdata = NEW(LeaderOrgState, .billed_to = clock_steady());
    return org->userdata;
}

LeaderPoolState *leader_pool_state(Pool *pool) {
    if (!pool->userdata)
        /* Prewarm sits out its first turn, in which a new leader learns who is waiting. */
        pool->userdata = NEW(LeaderPoolState, .last_turn[POOL_QUEUE_PREWARM] = clock_steady());
    return pool->userdata;
}

void leader_org_state_free(Org *org) {
    for (int queue = 0; org->userdata && queue < POOL_QUEUES; queue++)
        org_set_queued(org, (PoolQueue)queue, false);
    if (org->userdata)
        org_set_deferred(org, 0);
    free(TAKE(org->userdata));
}

void leader_pool_state_free(Pool *pool) {
    AUTO(free) LeaderPoolState *state = TAKE(pool->userdata);
    if (!state)
        return;
    free(state->rejection);
    for (int kind = 0; kind < POOL_CHILD_KINDS; kind++)
        free(state->children[kind].trouble);
}

void pool_book_forget_checks(Pool *pool) {
    LeaderPoolState *state = leader_pool_state(pool);
    state->checked_generation = 0;
    state->children[POOL_CHILD_PLACEHOLDER].dry_run_generation = 0;
}

void org_set_deferred(Org *org, int64_t requests) {
    leader_pool_state(org->pool)->deferred += requests - leader_org_state(org)->deferred;
    leader_org_state(org)->deferred = requests;
}

void org_set_queued(Org *org, PoolQueue queue, bool waiting) {
    PoolQueueEntry *entry = &leader_org_state(org)->entries[queue];
    if (waiting == (entry->org != NULL))
        return;
    LeaderPoolState *state = leader_pool_state(org->pool);
    entry->org = waiting ? org : NULL;
    if (waiting)
        DL_APPEND(state->queues[queue], entry);
    else
        DL_DELETE(state->queues[queue], entry);
}
