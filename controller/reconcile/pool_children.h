/* Creates and deletes a pool's children: one write at a time for each kind. */
#pragma once

#include "policy/pool_children.h"
#include "reconcile/leader.h"

void children_reconcile(Leader *leader, Pool *pool, PoolChildKind kind);

/* How they stand now. Only the number wanted means anything until the cache is synced. */
ChildPlan children_plan(const Leader *leader, const Pool *pool, PoolChildKind kind);

/* Why they stand so, for the pool's condition. */
Notice children_notice(const Leader *leader, Pool *pool, PoolChildKind kind, const ChildPlan *plan);
