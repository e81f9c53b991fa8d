#include "admission/waiter.h"

#include "admission/claim.h"
#include "admission/dispatch.h"
#include "admission/hold.h"
#include "http/client.h"
#include "policy/match.h"

/* What a claim that is under way at the timeout gets to finish. */
#define OVERTIME SECOND

static const char *const SOURCES[] = {[SOURCE_PARKED] = "hot_idle", [SOURCE_COLD] = "cold"};

static Metric durations = {
    .name = "hotpool_acquire_duration_seconds",
    .help = "From a request for a session to its grant, by where the worker came from.",
    .type = METRIC_HISTOGRAM,
    .labels = {"source"},
};

static Metric sessions = {
    .name = "hotpool_sessions_total",
    .help = "Sessions granted, by where the worker came from.",
    .type = METRIC_COUNTER,
    .labels = {"namespace", "org", "source"},
};

void waiter_declare_metrics(const Org *org) {
    for (size_t i = 0; i < COUNT_OF(SOURCES); i++) {
        metric_declare(&durations, LABELS(SOURCES[i]));
        metric_declare(&sessions, LABELS(org->pool->namespace, org->name, SOURCES[i]));
    }
}

static void waiter_free(Waiter *waiter) {
    OrgQueue *queue = waiter->queue;
    if (waiter->claim)
        claim_orphan(waiter->claim);
    else
        DL_DELETE(queue->line, waiter);
    queue->waiting--;
    queue->admission->session_waiters--;
    org_queue_wake(queue);
    timer_free(waiter->timer);
    principal_free(waiter->principal);
    free(waiter->status);
    free(waiter);
}

static void on_left(void *context) {
    waiter_free(context);
}

void waiter_refuse(Waiter *waiter, const Refusal *refusal) {
    caller_refuse(&waiter->caller, waiter->queue->org, refusal);
    waiter_free(waiter);
}

static void on_timeout(void *context) {
    Waiter *waiter = context;
    if (waiter->claim && !waiter->overtime) {
        waiter->overtime = true;
        timer_start(waiter->timer, OVERTIME);
        return;
    }
    const Progress slow = progress_new("Claiming", "the API server is slow to answer");
    const Refusal refusal =
        org_queue_timeout(waiter->queue, waiter->params.timeout,
                          waiter->status && !waiter->claim ? waiter->status : &slow);
    waiter_refuse(waiter, &refusal);
}

void waiter_inform(Waiter *waiter, const Progress *status) {
    if (waiter->status && progress_equal(waiter->status, status))
        return;
    free(waiter->status);
    waiter->status = memory_copy(status, sizeof *status);
    if (waiter->caller.wants_stream) {
        AUTO(json_free) Json *event = status_encode(status);
        caller_tell(&waiter->caller, "status", json_text(event));
    }
}

static int by_arrival(const Waiter *a, const Waiter *b) {
    return a->arrival < b->arrival ? -1 : 1;
}

void waiter_set_claim(Waiter *waiter, struct Claim *claim) {
    waiter->claim = claim;
    if (claim)
        DL_DELETE(waiter->queue->line, waiter);
    else
        DL_INSERT_INORDER(waiter->queue->line, waiter, by_arrival);
}

void waiter_grant(Waiter *waiter, const Worker *worker, const SessionId *id, Source source,
                  Json *session) {
    Admission *admission = waiter->queue->admission;
    const Org *org = worker->org;
    json_set(session, "id", json_string(id->text));
    json_set(session, "worker", json_string(worker->name));
    json_set(session, "address", json_string(host_port(worker->ip, worker->port).text));
    json_set(session, "source", json_string(SOURCES[source]));

    if (waiter->params.hold) {
        caller_tell(&waiter->caller, "session", json_text(session));
        hold_start(admission, waiter->caller, TAKE(waiter->principal), worker, id);
    } else {
        caller_answer(&waiter->caller, 201, "session", json_text(session));
    }
    metric_observe(&durations, LABELS(SOURCES[source]), clock_seconds() - waiter->arrived);
    if (org->exists)
        metric_add(&sessions, LABELS(org->pool->namespace, org->name, SOURCES[source]), 1);
    waiter_free(waiter);
}

/* Other orgs' floods must not cost this one a worker that is there for the taking. */
static Refusal crowding(const OrgQueue *queue, Profile profile) {
    const Refusal refusal = org_queue_crowding(queue);
    bool warm = refusal.code && !queue->line &&
                queue->waiting < queue->admission->options.max_waiters_per_org &&
                match_next_parked(queue->org, NULL, profile, clock_wall());
    return warm ? (Refusal){.code = REFUSAL_NONE} : refusal;
}

Refusal waiter_admit(Admission *admission, Org *org, Caller caller, const Params *params,
                     const Principal *principal, double arrived) {
    OrgQueue *queue = org_queue_of(admission, org);
    Profile profile = profile_or(params->profile, org->profile);
    Refusal refusal = admission_obstacle(admission, org);
    if (!refusal.code)
        refusal = crowding(queue, profile);
    if (refusal.code)
        return refusal;

    Waiter *waiter = NEW(Waiter, .queue = queue, .caller = caller, .params = *params,
                         .principal = principal_copy(principal), .arrival = queue->arrivals++,
                         .arrived = arrived, .deadline = clock_wall() + params->timeout);
    waiter->params.profile = profile;
    waiter->timer = timer_new(on_timeout, waiter);
    timer_start(waiter->timer, params->timeout);
    http_on_leave(caller.exchange, on_left, waiter);
    caller_accept(&waiter->caller);
    queue->waiting++;
    admission->session_waiters++;

    bool alone = !queue->line;
    DL_APPEND(queue->line, waiter);
    if (alone)
        dispatch_sessions(queue);
    org_queue_wake(queue);
    return refusal;
}
