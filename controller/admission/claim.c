#include "admission/claim.h"

#include "admission/pending_request.h"
#include "admission/session.h"
#include "base/crypto.h"
#include "fleet/write.h"
#include "policy/floor.h"
#include "policy/match.h"

enum {
    WIDEST_SPREAD = 512
};

static Metric floor_hits = {
    .name = "hotpool_floor_hits_total",
    .help = "Sessions that would have started cold without a floor.",
    .type = METRIC_COUNTER,
    .labels = {"namespace", "org"},
};

static Metric conflicts = {
    .name = "hotpool_claim_conflicts_total",
    .help = "Claims that found their worker changed, and chose again.",
    .type = METRIC_COUNTER,
};

void claim_declare_metrics(const Org *org) {
    metric_declare(&conflicts, NULL);
    metric_declare(&floor_hits, LABELS(org->pool->namespace, org->name));
}

struct Claim {
    OrgQueue *queue;
    Waiter *waiter; /* NULL once it has gone */
    SessionId id;
    Source source;
    bool floor_hit;
    RequestName pending;
    WorkerWrite *write;
    Uid worker;
    WorkerLifecycle lifecycle; /* once the write has landed */
    Timer *signing;
    Json *lease;
    Claim *prev, *next;
};

/* The most recently parked worker is the choice of every replica at once. So while replicas take
 * workers from under one another, each chooses among the most recent few: a number that doubles
 * with every race that it loses, and halves with every quiet second. UIDs place those workers on a
 * ring, and each replica takes the next after a point of its own, so replicas work on different
 * arcs. */
static uint32_t spread_of(const OrgQueue *queue) {
    return queue->spread >> millis_min((clock_steady() - queue->contended_at) / SECOND, 31);
}

static uint32_t distance_on_ring(const OrgQueue *queue, const Worker *worker) {
    return (uint32_t)strtoul(worker->uid.text, NULL, 16) - queue->ring_origin;
}

Worker *claim_choose(const OrgQueue *queue, Profile profile, Millis now) {
    Worker *best = match_next_parked(queue->org, NULL, profile, now), *worker = best;
    for (uint32_t left = best ? spread_of(queue) : 0;
         left > 1 && (worker = match_next_parked(queue->org, worker, profile, now)); left--)
        if (distance_on_ring(queue, worker) < distance_on_ring(queue, best))
            best = worker;
    return best;
}

static void note_conflict(OrgQueue *queue, const Worker *worker) {
    metric_add(&conflicts, NULL, 1);
    if (!worker || worker->lifecycle.state != WORKER_HOT)
        return;
    queue->spread = (uint32_t)millis_clamp(2 * (Millis)spread_of(queue), 1, WIDEST_SPREAD);
    queue->contended_at = clock_steady();
    queue->ring_origin = random_below(UINT32_MAX);
}

static void claim_free(Claim *claim) {
    PendingRequest *pending = pending_request_find(claim->queue, &claim->pending);
    if (pending)
        pending->claiming = false;
    if (claim->waiter)
        waiter_set_claim(claim->waiter, NULL);
    worker_write_cancel(claim->write);
    timer_free(claim->signing);
    json_free(claim->lease);
    DL_DELETE(claim->queue->claims, claim);
    org_queue_wake(claim->queue);
    free(claim);
}

/* The token is signed while the API server works on the write, but leaves only once that landed. */
static void sign(void *context) {
    Claim *claim = context;
    if (!claim->lease)
        claim->lease =
            session_lease_encode(claim->queue->admission, &claim->worker, &claim->lifecycle);
}

static void deliver(Claim *claim, const Worker *worker) {
    const Org *org = claim->queue->org;
    PendingRequest *pending = pending_request_find(claim->queue, &claim->pending);
    if (pending)
        pending_request_forget(pending);
    if (!worker || worker_is_leaving(worker) || !worker->ip ||
        !text_equal(worker->lifecycle.session.text, session_id_hash(&claim->id).text))
        return;
    if (!claim->waiter) {
        session_op_start(claim->queue->admission, org, &claim->id, SESSION_GIVE_BACK, NULL, NULL);
        return;
    }
    sign(claim);
    waiter_grant(claim->waiter, worker, &claim->id, claim->source, claim->lease);
    if (claim->floor_hit && org->exists)
        metric_add(&floor_hits, LABELS(org->pool->namespace, org->name), 1);
}

static void on_written(const WriteResult *result, void *context) {
    Claim *claim = context;
    claim->write = NULL;
    if (result->outcome == WRITE_APPLIED) {
        deliver(claim, result->worker);
    } else if (result->outcome == WRITE_STALE) {
        note_conflict(claim->queue, result->worker);
    } else if (claim->waiter) {
        const Refusal refusal = refusal_new(REFUSAL_UNAVAILABLE, NULL,
                                            "a worker could not be claimed: %s", result->message);
        waiter_refuse(claim->waiter, &refusal);
    }
    claim_free(claim);
}

void claim_start(Waiter *waiter, Worker *worker) {
    OrgQueue *queue = waiter->queue;
    Millis now = clock_wall();
    bool parked = worker->lifecycle.state == WORKER_HOT_IDLE;
    Claim *claim = NEW(Claim, .queue = queue, .waiter = waiter, .id = session_id_new(worker),
                       .source = parked ? SOURCE_PARKED : SOURCE_COLD,
                       .floor_hit = parked && floor_is_keeping(worker, now),
                       .pending = worker->lifecycle.request);
    DL_APPEND(queue->claims, claim);
    waiter_set_claim(waiter, claim);
    PendingRequest *pending = pending_request_find(queue, &claim->pending);
    if (pending)
        pending->claiming = true;

    const SessionTerms terms = {session_id_hash(&claim->id), queue->org->pool->spec.session_lease,
                                waiter->params.ttl,
                                waiter->principal ? waiter->principal->name : NULL};
    const Transition transition = transition_claim(worker, &terms, now);
    claim->write =
        worker_write(queue->admission->fleet, WRITER_SHIM, worker, &transition, on_written, claim);
    claim->worker = worker->uid;
    claim->lifecycle = transition.to;
    claim->signing = timer_new(sign, claim);
    timer_start(claim->signing, 0);
}

void claim_orphan(Claim *claim) {
    claim->waiter = NULL;
}

int64_t claims_of_parked(const OrgQueue *queue) {
    int64_t count = 0;
    for (const Claim *claim = queue->claims; claim; claim = claim->next) {
        const Worker *worker = worker_write_subject(claim->write);
        count += worker && worker->lifecycle.state == WORKER_HOT_IDLE;
    }
    return count;
}

void claims_cancel_all(OrgQueue *queue) {
    while (queue->claims)
        claim_free(queue->claims);
}
