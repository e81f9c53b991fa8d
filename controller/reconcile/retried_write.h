/* Calls about an org or a pool itself: its status, its finalizer, its checks and its children. */
#pragma once

#include "reconcile/leader_state.h"

/* An org, or with a NULL `org` the pool. */
typedef struct WriteTarget {
    Pool *pool;
    Org *org;
} WriteTarget;

/* Takes in the reply, and returns whether the write is done; otherwise it backs off. */
typedef bool RetriedWriteDone(Leader *leader, WriteTarget target, int64_t generation,
                              const KubeReply *reply);

/* Whether the write may start now. If not, its target is looked at again when it may. An edit of
 * the target cuts a back-off short. */
bool retried_write_may_start(Leader *leader, WriteTarget target, RetriedWriteKind kind);

/* Sends a request in the target's namespace. Once it is answered, the target is reviewed. */
void retried_write_start(Leader *leader, WriteTarget target, RetriedWriteKind kind,
                         KubeRequest request, RetriedWriteDone *done);

/* The write that patches the target itself, or a subresource of it. */
void retried_write_patch(Leader *leader, WriteTarget target, RetriedWriteKind kind,
                         const char *subresource, Json *patch);

/* Adds the drain finalizer, or removes it from a target that is being deleted and has drained. */
void reconcile_finalizer(Leader *leader, WriteTarget target, bool drained);

const Meta *target_meta(WriteTarget target);
