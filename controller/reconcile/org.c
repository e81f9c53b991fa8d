#include "reconcile/org.h"

#include "model/roster.h"
#include "reconcile/activate.h"
#include "reconcile/chore.h"
#include "reconcile/gauges.h"
#include "reconcile/pool.h"
#include "reconcile/requests.h"
#include "reconcile/spawn.h"
#include "reconcile/starts.h"
#include "reconcile/status.h"
#include "reconcile/workers.h"

/* Clients get this long to renew after a time in which they may have been unable to. */
#define LEASE_GRACE (30 * SECOND)

static Metric prewarm_starts = {
    .name = "hotpool_prewarm_starts_total",
    .help = "Workers that prewarm set out to start.",
    .type = METRIC_COUNTER,
    .labels = {"namespace", "org"},
};

static Circumstances circumstances_of(const Term *term, Org *org) {
    Millis now = clock_wall();
    return (Circumstances){
        .now = now,
        .leases_safe_until = now + LEASE_GRACE - lease_steady_for(term->lease),
        .may_reap = pool_turn_delay(org->pool, TURN_REAP) <= 0,
        .may_prewarm = pool_turn_delay(org->pool, TURN_PREWARM) <= 0,
    };
}

static void take_step(Term *term, Org *org, const Step *step) {
    switch (step->kind) {
    case STEP_MOVE:
        if (step->transition.cause == CAUSE_OUTDATED &&
            step->worker->standing.state == WORKER_HOT_IDLE)
            pool_take_turn(org->pool, TURN_REAP);
        worker_move(term, step->worker, &step->transition);
        break;
    case STEP_ACTIVATE:
        activation_start(term, step->worker);
        break;
    case STEP_DELETE:
        worker_delete(term, step->worker);
        break;
    case STEP_SPAWN:
        if (!step->request) {
            pool_take_turn(org->pool, TURN_PREWARM);
            metric_add(&prewarm_starts, LABELS(org->pool->namespace, org->name), 1);
        }
        spawn_start(term, org, step->request, step->profile);
        break;
    case STEP_ANSWER: {
        const Notice answer = plan_answer(org, step->refusal);
        request_answer(term, step->request, &answer);
        break;
    }
    case STEP_DROP:
        request_drop(term, step->request);
        break;
    }
}

static bool on_looked_up(Term *term, Subject subject, int64_t generation, const KubeReply *reply) {
    (void)term, (void)generation;
    Org *org = subject.org;
    bool another = reply->outcome == KUBE_OK &&
                   (!text_equal(JSON_STRING(reply->object, "metadata", "uid"), org->uid.text) ||
                    !text_equal(JSON_STRING(reply->object, "spec", "pool"), org->pool->name));
    org->gone = !org->exists && (another || reply->outcome == KUBE_NOT_FOUND);
    return org->gone;
}

/* An org that is missing from the cache may only be late, so its workers stay until the API server
 * itself says that it is gone. */
static void confirm_absence(Term *term, Org *org) {
    const Subject subject = {org->pool, org};
    if (!text_is_name(org->name, NAME_LIMIT))
        org->gone = true;
    else if (roster_size(org) && chore_is_free(term, subject, CHORE_CHECK))
        chore_start(term, subject, CHORE_CHECK,
                    (KubeRequest){.verb = KUBE_GET, .resource = &KUBE_ORGS, .name = org->name},
                    on_looked_up);
}

void reconcile_org(Term *term, Org *org) {
    if (!lease_held(term->lease))
        return;
    if (org->exists)
        chore_finalizer(term, (Subject){org->pool, org},
                        roster_size(org) == org->workers[WORKER_RETIRED].count);
    else if (!org->gone)
        confirm_absence(term, org);
    start_note_trouble(term, org);

    const Circumstances circumstances = circumstances_of(term, org);
    AUTO(plan_free) Plan *plan = plan_new(org, &circumstances);
    for (size_t i = 0; i < plan->step_count; i++)
        take_step(term, org, &plan->steps[i]);

    org_book(org)->prewarming = plan->prewarming;
    org_book_defer(org, plan->deferred);
    for (int turn = 0; turn < TURNS; turn++) {
        org_book_queue(org, (Turn)turn, plan->awaits[turn]);
        if (pool_book(org->pool)->lines[turn])
            term_review_pool(term, org->pool, pool_turn_delay(org->pool, (Turn)turn));
    }
    gauges_note_spared(term, org, plan);
    status_schedule(term, (Subject){org->pool, org});
    status_schedule(term, (Subject){org->pool, NULL});
    if (plan->review_at != NEVER)
        term_review_org(term, org, plan->review_at - circumstances.now);
}
