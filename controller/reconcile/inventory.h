/* The leader's live picture of the pools' fixtures. Where no pool has any, it is two idle watches.
 */
#pragma once

#include "kube/informer.h"
#include "model/fixture.h"

typedef struct Inventory Inventory;

/* `pool` is a pool's key, or NULL for all pools. */
typedef void InventoryChanged(const char *pool, void *context);

const KubeResource *inventory_resource(FixtureKind kind);

/* A NULL namespace means all. */
Inventory *inventory_new(KubeClient *kube, const char *namespace, InventoryChanged *changed,
                         void *context);
void inventory_free(Inventory *inventory);

bool inventory_synced(const Inventory *inventory, FixtureKind kind);

/* The first in the list of those that bear the pool's name. Any update may free them. */
Fixture *inventory_of(const Inventory *inventory, const Pool *pool, FixtureKind kind);

/* Takes in what a create returned, ahead of the watch. */
void inventory_offer(Inventory *inventory, FixtureKind kind, Json *object);
