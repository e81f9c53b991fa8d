#include "admission/claim.h"

#include "admission/session.h"
#include "admission/ticket.h"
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
    Desk *desk;
    Waiter *waiter; /* NULL once it has gone */
    SessionId id;
    Source source;
    bool floor_hit;
    RequestName ticket;
    WorkerWrite *write;
    Uid worker;
    Standing standing; /* once the write has landed */
    Timer *signing;
    Json *lease;
    Claim *prev, *next;
};

/* The most recently parked worker is the choice of every replica at once. So while replicas take
 * workers from under one another, each chooses among the most recent few: a number that doubles
 * with every race that it loses, and halves with every quiet second. UIDs place those workers on a
 * ring, and each replica takes the next after a point of its own, so replicas work on different
 * arcs. */
static uint32_t spread_of(const Desk *desk) {
    return desk->spread >> millis_min((clock_steady() - desk->contended_at) / SECOND, 31);
}

static uint32_t distance_on_ring(const Desk *desk, const Worker *worker) {
    return (uint32_t)strtoul(worker->uid.text, NULL, 16) - desk->ring_origin;
}

Worker *claim_choose(const Desk *desk, Profile profile, Millis now) {
    Worker *best = match_next_parked(desk->org, NULL, profile, now), *worker = best;
    for (uint32_t left = best ? spread_of(desk) : 0;
         left > 1 && (worker = match_next_parked(desk->org, worker, profile, now)); left--)
        if (distance_on_ring(desk, worker) < distance_on_ring(desk, best))
            best = worker;
    return best;
}

static void note_conflict(Desk *desk, const Worker *worker) {
    metric_add(&conflicts, NULL, 1);
    if (!worker || worker->standing.state != WORKER_HOT)
        return;
    desk->spread = (uint32_t)millis_clamp(2 * (Millis)spread_of(desk), 1, WIDEST_SPREAD);
    desk->contended_at = clock_steady();
    desk->ring_origin = random_below(UINT32_MAX);
}

static void claim_free(Claim *claim) {
    Ticket *ticket = ticket_find(claim->desk, &claim->ticket);
    if (ticket)
        ticket->claiming = false;
    if (claim->waiter)
        waiter_set_claim(claim->waiter, NULL);
    worker_write_cancel(claim->write);
    timer_free(claim->signing);
    json_free(claim->lease);
    DL_DELETE(claim->desk->claims, claim);
    desk_wake(claim->desk);
    free(claim);
}

/* The token is signed while the API server works on the write, but leaves only once that landed. */
static void sign(void *context) {
    Claim *claim = context;
    if (!claim->lease)
        claim->lease =
            session_lease_encode(claim->desk->admission, &claim->worker, &claim->standing);
}

static void deliver(Claim *claim, const Worker *worker) {
    const Org *org = claim->desk->org;
    Ticket *ticket = ticket_find(claim->desk, &claim->ticket);
    if (ticket)
        ticket_forget(ticket);
    if (!worker || worker_is_leaving(worker) || !worker->ip ||
        !text_equal(worker->standing.session.text, session_id_hash(&claim->id).text))
        return;
    if (!claim->waiter) {
        session_op_start(claim->desk->admission, org, &claim->id, SESSION_GIVE_BACK, NULL, NULL);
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
        note_conflict(claim->desk, result->worker);
    } else if (claim->waiter) {
        const Notice refusal = notice_of(REFUSAL_UNAVAILABLE, NULL,
                                         "a worker could not be claimed: %s", result->message);
        waiter_refuse(claim->waiter, &refusal);
    }
    claim_free(claim);
}

void claim_start(Waiter *waiter, Worker *worker) {
    Desk *desk = waiter->desk;
    Millis now = clock_wall();
    bool parked = worker->standing.state == WORKER_HOT_IDLE;
    Claim *claim = NEW(Claim, .desk = desk, .waiter = waiter, .id = session_id_new(worker),
                       .source = parked ? SOURCE_PARKED : SOURCE_COLD,
                       .floor_hit = parked && floor_is_keeping(worker, now),
                       .ticket = worker->standing.request);
    DL_APPEND(desk->claims, claim);
    waiter_set_claim(waiter, claim);
    Ticket *ticket = ticket_find(desk, &claim->ticket);
    if (ticket)
        ticket->claiming = true;

    const Tenancy tenancy = {session_id_hash(&claim->id), desk->org->pool->spec.session_lease,
                             waiter->params.ttl,
                             waiter->principal ? waiter->principal->name : NULL};
    const Transition transition = transition_claim(worker, &tenancy, now);
    claim->write =
        worker_write(desk->admission->fleet, WRITER_SHIM, worker, &transition, on_written, claim);
    claim->worker = worker->uid;
    claim->standing = transition.to;
    claim->signing = timer_new(sign, claim);
    timer_start(claim->signing, 0);
}

void claim_orphan(Claim *claim) {
    claim->waiter = NULL;
}

int64_t claims_of_parked(const Desk *desk) {
    int64_t count = 0;
    for (const Claim *claim = desk->claims; claim; claim = claim->next) {
        const Worker *worker = worker_write_subject(claim->write);
        count += worker && worker->standing.state == WORKER_HOT_IDLE;
    }
    return count;
}

void claims_cancel_all(Desk *desk) {
    while (desk->claims)
        claim_free(desk->claims);
}
