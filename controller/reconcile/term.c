#include "reconcile/term.h"

#include "model/keys.h"
#include "model/roster.h"
#include "reconcile/books.h"
#include "reconcile/gauges.h"
#include "reconcile/org.h"
#include "reconcile/pool.h"
#include "reconcile/spawn.h"
#include "reconcile/status.h"
#include "reconcile/task.h"

static Millis handle_org(const char *key, void *context) {
    Term *term = context;
    Org *org = fleet_org(term->fleet, key);
    if (org)
        reconcile_org(term, org);
    return NEVER;
}

static Millis handle_pool(const char *key, void *context) {
    Term *term = context;
    Pool *pool = fleet_pool(term->fleet, key);
    if (pool && pool->exists)
        reconcile_pool(term, pool);
    return NEVER;
}

static void on_fixtures_changed(const char *key, void *context) {
    Term *term = context;
    if (key)
        work_queue_add(term->pools, key, 0);
    else
        POOLS_FOREACH(pool, term->fleet)
            term_review_pool(term, pool, 0);
}

Term *term_begin(Fleet *fleet, const Lease *lease, const char *namespace,
                 const char *system_namespace) {
    KubeClient *kube = fleet_kube(fleet);
    Term *term =
        NEW(Term, .fleet = fleet, .lease = lease, .issuer = issuer_new(kube, system_namespace),
            .events = event_recorder_new(kube, "hotpool-controller"));
    term->inventory = inventory_new(kube, namespace, on_fixtures_changed, term);
    term->gauges = metric_collector_new(gauges_collect, term);
    term->orgs = work_queue_new("org", handle_org, term);
    term->pools = work_queue_new("pool", handle_pool, term);
    term->org_statuses = work_queue_new("org_status", status_write_org, term);
    term->pool_statuses = work_queue_new("pool_status", status_write_pool, term);

    POOLS_FOREACH(pool, fleet) {
        term_review_pool(term, pool, 0);
        ORGS_FOREACH(org, pool) {
            org_restore_failure(org);
            term_review_org(term, org, 0);
        }
    }
    return term;
}

void term_end(Term *term) {
    if (!term)
        return;
    while (term->tasks)
        task_free(term->tasks);
    spawn_cancel_all(term);
    POOLS_FOREACH(pool, term->fleet) {
        ORGS_FOREACH(org, pool)
            org_book_close(org);
        pool_book_close(pool);
    }
    work_queue_free(term->orgs);
    work_queue_free(term->pools);
    work_queue_free(term->org_statuses);
    work_queue_free(term->pool_statuses);
    metric_collector_free(term->gauges);
    gauges_clear();
    event_recorder_free(term->events);
    inventory_free(term->inventory);
    issuer_free(term->issuer);
    free(term);
}

/* A plan's cost grows with its org, so a large org's events are gathered a little longer. That
 * bounds the share of the loop that any one org can take. */
void term_review_org(Term *term, const Org *org, Millis delay) {
    enum {
        WORKERS_PER_MILLISECOND = 100,
        LONGEST_GATHERING = 50
    };
    Millis gathering = millis_min(roster_size(org) / WORKERS_PER_MILLISECOND, LONGEST_GATHERING);
    work_queue_add(term->orgs, org->key, millis_max(delay, gathering));
}

void term_review_pool(Term *term, const Pool *pool, Millis delay) {
    work_queue_add(term->pools, pool->key, delay);
}

void term_announce(Term *term, const Org *org, bool warning, const char *reason,
                   const char *message) {
    if (org->exists)
        event_record(term->events,
                     &(KubeEvent){HOTPOOL_API_VERSION, "Org", org->pool->namespace, org->name,
                                  org->uid.text, warning, reason, message});
}
