/* Private to the informer: checks every 10 s that etcd answers, and has not gone back in time.
 *
 * A watch shows neither. The API server serves watches from its own cache, and goes on ending them
 * on time while etcd is down. A list without a resourceVersion needs etcd, and reports its
 * revision. Listing one name that no object has makes that a read of a single key. */
#pragma once

#include "base/loop.h"
#include "kube/list_pager.h"

typedef struct EtcdProbe EtcdProbe;

/* `collection` and `known_version` must outlive it. `went_back` runs when etcd's revision is lower
 * than `known_version` was before the probe was sent. */
EtcdProbe *etcd_probe_new(const Collection *collection, const uint64_t *known_version,
                          Callback *went_back, void *context);
void etcd_probe_free(EtcdProbe *probe);

/* When etcd was last known to be in order, on the steady clock; 0 before the first probe. */
Millis etcd_probe_healthy_at(const EtcdProbe *probe);
