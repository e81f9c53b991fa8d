#include "reconcile/pool.h"

#include "base/log.h"
#include "model/pod.h"
#include "reconcile/org.h"
#include "reconcile/pool_children.h"
#include "reconcile/retried_write.h"
#include "reconcile/status.h"

Millis pool_queue_delay(Pool *pool, PoolQueue queue) {
    return pacing_delay(pool, &leader_pool_state(pool)->pacing, queue, clock_steady());
}

void pool_queue_served(Pool *pool, PoolQueue queue) {
    leader_pool_state(pool)->pacing.served_at[queue] = clock_steady();
}

/* Gives each waiting org one go, in order, for as long as there is something to give. An org that
 * wants more joins the back of the queue. */
static void serve_queue(Leader *leader, Pool *pool, PoolQueue queue) {
    PoolQueueEntry *const *waiting = &leader_pool_state(pool)->queues[queue];
    const PoolQueueEntry *last = *waiting ? (*waiting)->prev : NULL;
    for (bool more = last; more && *waiting && pool_queue_delay(pool, queue) <= 0;) {
        Org *org = (*waiting)->org;
        more = *waiting != last;
        org_set_queued(org, queue, false);
        reconcile_org(leader, org);
    }
    if (*waiting)
        leader_enqueue_pool(leader, pool, pool_queue_delay(pool, queue));
}

/* A full quota says nothing about the template. A refusal is checked again from time to time, since
 * its cause may lie elsewhere, such as in a ServiceAccount that is still to be created. */
static bool on_template_checked(Leader *leader, WriteTarget target, int64_t generation,
                                const KubeReply *reply) {
    if (reply->outcome == KUBE_UNSENT || reply->status == 0)
        return false;
    LeaderPoolState *state = leader_pool_state(target.pool);
    bool sound = reply->outcome == KUBE_OK || reply->outcome == KUBE_CONFLICT ||
                 kube_reply_exceeds_quota(reply);
    if (!sound && !text_equal(state->rejection, reply->message))
        LOG_WARN("the API server rejects the pool's template", "namespace", target.pool->namespace,
                 "pool", target.pool->name, "error", reply->message);
    if (!text_equal(state->rejection, sound ? NULL : reply->message))
        ORGS_FOREACH(org, target.pool)
            status_schedule(leader, (WriteTarget){target.pool, org});
    text_replace(&state->rejection, sound ? NULL : reply->message);
    state->checked_generation = generation;
    state->worker_priority =
        reply->object ? JSON_INT(reply->object, "spec", "priority") : UNLIMITED;
    return sound;
}

static void check_template(Leader *leader, Pool *pool) {
    LeaderPoolState *state = leader_pool_state(pool);
    const WriteTarget target = {pool, NULL};
    bool edited = state->checked_generation != pool->meta.generation;
    if (pool->spec.problem || pool->meta.deleting || (!edited && !state->rejection))
        return;
    if (!retried_write_may_start(leader, target, RETRIED_CHECK))
        return;
    AUTO(json_free) Json *pod = pod_build_sample(pool);
    retried_write_start(leader, target, RETRIED_CHECK,
                        (KubeRequest){.verb = KUBE_CREATE,
                                      .resource = &KUBE_PODS,
                                      .query = "dryRun=All&fieldValidation=Strict",
                                      .body = pod},
                        on_template_checked);
}

void reconcile_pool(Leader *leader, Pool *pool) {
    if (!leader_elector_is_leading(leader->elector))
        return;
    const WriteTarget target = {pool, NULL};
    reconcile_finalizer(leader, target, pool_size(pool) == 0);
    check_template(leader, pool);
    children_reconcile(leader, pool, POOL_CHILD_BUDGET);
    children_reconcile(leader, pool, POOL_CHILD_PLACEHOLDER);
    if (!pool->meta.deleting)
        issuer_publish_in(leader->issuer, pool->namespace);
    for (int queue = 0; queue < POOL_QUEUES; queue++)
        serve_queue(leader, pool, (PoolQueue)queue);
    status_schedule(leader, target);
}
