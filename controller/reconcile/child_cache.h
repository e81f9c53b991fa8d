/* The leader's live picture of the pools' children. Where no pool has any, it is two idle watches.
 */
#pragma once

#include "kube/informer.h"
#include "model/pool_child.h"

typedef struct ChildCache ChildCache;

/* `pool` is a pool's key, or NULL for all pools. */
typedef void ChildCacheChanged(const char *pool, void *context);

const KubeResource *child_cache_resource(PoolChildKind kind);

/* A NULL namespace means all. */
ChildCache *child_cache_new(KubeClient *kube, const char *namespace, ChildCacheChanged *changed,
                            void *context);
void child_cache_free(ChildCache *child_cache);

bool child_cache_synced(const ChildCache *child_cache, PoolChildKind kind);

/* The first in the list of those that bear the pool's name. Any update may free them. */
PoolChild *child_cache_list(const ChildCache *child_cache, const Pool *pool, PoolChildKind kind);

/* Takes in what a create returned, ahead of the watch. */
void child_cache_offer(ChildCache *child_cache, PoolChildKind kind, Json *object);
