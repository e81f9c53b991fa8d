#include "reconcile/template_check.h"

#include "base/log.h"
#include "model/pod.h"
#include "reconcile/status.h"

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

void template_check_reconcile(Leader *leader, Pool *pool) {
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
