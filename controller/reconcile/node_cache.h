/* The leader's live picture of which nodes are cordoned. Where it may not read Nodes, none is. */
#pragma once

#include "reconcile/leader.h"

NodeCache *node_cache_new(Leader *leader);
void node_cache_free(NodeCache *cache);

/* Sets `cordon` in the org's workers, so that a plan need not wait for their annotations. */
void node_cache_apply(const NodeCache *cache, Org *org);
