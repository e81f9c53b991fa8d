#include "policy/headroom.h"

/* A node that rejects each placeholder at once must not be sent the next at once. */
#define SHORTEST_LIFE (10 * SECOND)

/* A pool that starts no more workers needs no room for them. */
int64_t headroom_wanted(const Pool *pool) {
    return pool->meta.deleting || pool->spec.problem ? 0 : pool->spec.headroom.slots;
}

Millis headroom_replace_from(const PoolChild *placeholder, int64_t worker_priority) {
    if (placeholder->priority >= worker_priority)
        return 0;
    return placeholder->pod_status.exited ? placeholder->created + SHORTEST_LIFE : NEVER;
}
