#include "model/protect_sessions.h"

#include "model/keys.h"

/* An eviction matches the pod's labels as they are at that instant, so a claim is covered by its
 * own write. The budget's status lags, but this one can never be met, and so allows nothing however
 * stale it is. That also holds unready workers, which a budget that is met would let go. A
 * percentage or maxUnavailable would need a scale subresource on the pool. */
Json *protect_sessions_budget_spec(const Pool *pool) {
    Json *labels = JSON_OBJECT({LABEL_POOL, json_string(pool->name)},
                               {LABEL_STATE, json_string(worker_state_name(WORKER_HOT))});
    return JSON_OBJECT({"selector", JSON_OBJECT({"matchLabels", labels})},
                       {"minAvailable", json_int(INT32_MAX)});
}
