/* Keeps a WorkerSet for each pool, for as long as the pool or any of its workers exists, and makes
 * it an owner of the pool's children. model/owners.h says why. */
#pragma once

#include "reconcile/leader.h"

/* A NULL `namespace` means all. */
WorkerSets *worker_sets_new(Leader *leader, const char *namespace);
void worker_sets_free(WorkerSets *sets);

/* `key` is a pool's, which need not exist or be known to the fleet. */
void worker_set_reconcile(WorkerSets *sets, const char *key);
