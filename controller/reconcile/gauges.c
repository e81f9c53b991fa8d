#include "reconcile/gauges.h"

#include "base/log.h"

static Metric workers = {
    .name = "hotpool_workers",
    .help = "Worker pods, by state.",
    .type = METRIC_GAUGE,
    .labels = {"namespace", "org", "pool", "state"},
};

static Metric capacity = {
    .name = "hotpool_pool_max_workers",
    .help = "The pool's cap.",
    .type = METRIC_GAUGE,
    .labels = {"namespace", "pool"},
};

static Metric spared = {
    .name = "hotpool_floor_protected_workers",
    .help = "Expired workers that only a floor keeps.",
    .type = METRIC_GAUGE,
    .labels = {"namespace", "org"},
};

static Metric cpu_cost = {
    .name = "hotpool_floor_cpu_seconds_total",
    .help = "Core-seconds requested by workers while only a floor kept them.",
    .type = METRIC_COUNTER,
    .labels = {"namespace", "org"},
};

static Metric memory_cost = {
    .name = "hotpool_floor_memory_byte_seconds_total",
    .help = "Byte-seconds requested by workers while only a floor kept them.",
    .type = METRIC_COUNTER,
    .labels = {"namespace", "org"},
};

static void bill(Org *org) {
    OrgBook *book = org_book(org);
    Millis now = clock_steady();
    double seconds = (double)(now - book->billed_to) / SECOND;
    book->billed_to = now;
    if (!org->exists)
        return;
    const char *const *labels = LABELS(org->pool->namespace, org->name);
    metric_add(&cpu_cost, labels, (double)book->spared.size.cpu / 1000 * seconds);
    metric_add(&memory_cost, labels, (double)book->spared.size.memory * seconds);
}

void gauges_note_spared(Term *term, Org *org, const Plan *plan) {
    OrgBook *book = org_book(org);
    if (!book->spared.workers && !plan->spared_count)
        return;
    bill(org);
    if (!book->spared.workers) {
        AUTO(free)
        char *message =
            text_format("worker %s is past its TTL, and the floor keeps it", plan->spared[0]->name);
        term_announce(term, org, false, "FloorProtecting", message);
    }

    book->spared = (Footprint){0};
    for (size_t i = 0; i < plan->spared_count; i++) {
        Worker *worker = plan->spared[i];
        book->spared = footprint_add(book->spared, worker->profile);
        if (worker->spared_since != worker->standing.since)
            LOG_DEBUG("retirement skipped: the floor keeps this expired worker", "namespace",
                      org->pool->namespace, "org", org->name, "pod", worker->name);
        worker->spared_since = worker->standing.since;
    }
}

static void collect_org(Org *org) {
    const Pool *pool = org->pool;
    for (int state = 0; state < WORKER_STATES; state++)
        metric_set(
            &workers,
            LABELS(pool->namespace, org->name, pool->name, worker_state_name((WorkerState)state)),
            (double)org->workers[state].count);
    metric_set(&spared, LABELS(pool->namespace, org->name), (double)org_book(org)->spared.workers);
    bill(org);
}

void gauges_collect(void *context) {
    const Term *term = context;
    metric_clear(&capacity);
    POOLS_FOREACH(pool, term->fleet) {
        if (pool->exists)
            metric_set(&capacity, LABELS(pool->namespace, pool->name),
                       (double)pool->spec.max_workers);
        ORGS_FOREACH(org, pool)
            if (org->exists)
                collect_org(org);
    }
}

void gauges_clear(void) {
    metric_clear(&workers);
    metric_clear(&capacity);
    metric_clear(&spared);
}
