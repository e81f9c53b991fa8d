/* A flight belongs to the desk, not to its first caller, so anyone may leave. It keeps a
 * WorkerRequest in existence whose name is the same on every replica: their creates collide, and
 * the controller sees one request. Only the controller deletes it. */
#include "admission/flight.h"

#include "model/org_index.h"
#include "policy/match.h"
#include "policy/readiness.h"

#include <inttypes.h>

/* Short, so that a cancelled flight's request soon stops asking for a pod. */
#define REQUEST_LIFETIME (10 * SECOND)

/* The time that the watch gets to show a request, or the worker that ended it. */
#define ASK_INTERVAL SECOND

static Metric flights = {
    .name = "hotpool_ready_flights_total",
    .help = "Readiness flights that were opened: one for each herd of callers.",
    .type = METRIC_COUNTER,
};

void flight_declare_metrics(void) {
    metric_declare(&flights, NULL);
}

typedef struct Flight Flight;

typedef struct ReadyWaiter {
    Flight *flight;
    Caller caller;
    Millis timeout;
    Timer *timer; /* only if its timeout ends before the flight's */
    struct ReadyWaiter *prev, *next;
} ReadyWaiter;

struct Flight {
    OrgQueue *queue;
    bool auto_start;
    Millis timeout;
    Millis ends_at; /* on the steady clock, like `ask_at` */
    Timer *timer;
    ReadyWaiter *waiters;
    int64_t boarded;
    Progress status;
    Json *status_event;
    KubeCall *create;
    Millis ask_at;
    Span *span;
};

typedef struct Report {
    char text[128];
} Report;

/* Printed rather than built: this is the shim's most frequent answer. */
static Report report_of(const Org *org, Readiness readiness) {
    Report report;
    TEXT_PRINT(report.text,
               "{\"state\":\"%s\",\"hot\":%" PRId64 ",\"hotIdle\":%" PRId64 ",\"starting\":%" PRId64
               "}",
               readiness_name(readiness), org->workers[WORKER_HOT].count,
               org->workers[WORKER_HOT_IDLE].count, org_starting_count(org));
    return report;
}

static Readiness readiness_here(const Org *org) {
    const OrgQueue *queue = org->userdata;
    Readiness readiness = readiness_of(org, clock_wall());
    return readiness == READINESS_STOPPED && queue && queue->flight ? READINESS_STARTING
                                                                    : readiness;
}

Refusal readiness_report(Admission *admission, const Org *org, Caller caller) {
    const Refusal outage = admission_outage(admission);
    if (!outage.code)
        http_reply(caller.exchange, 200, "application/json",
                   report_of(org, readiness_here(org)).text);
    return outage;
}

static void ready_waiter_free(ReadyWaiter *waiter) {
    Flight *flight = waiter->flight;
    DL_DELETE(flight->waiters, waiter);
    flight->queue->waiting--;
    flight->queue->admission->ready_waiters--;
    timer_free(waiter->timer);
    free(waiter);
}

static void flight_free(Flight *flight, const char *failure) {
    span_set_int(flight->span, "hotpool.waiter_count", flight->boarded);
    span_end(flight->span, failure);
    flight->queue->flight = NULL;
    kube_call_cancel(flight->create);
    timer_free(flight->timer);
    json_free(flight->status_event);
    free(flight);
}

static void land(Flight *flight) {
    const Report report = report_of(flight->queue->org, READINESS_RUNNING);
    while (flight->waiters) {
        caller_answer(&flight->waiters->caller, 200, "ready", report.text);
        ready_waiter_free(flight->waiters);
    }
    flight_free(flight, NULL);
}

static void fail(Flight *flight, Refusal refusal) {
    while (flight->waiters) {
        caller_refuse(&flight->waiters->caller, flight->queue->org, &refusal);
        ready_waiter_free(flight->waiters);
    }
    flight_free(flight, refusal_code_name(refusal.code));
}

static void on_flight_timeout(void *context) {
    Flight *flight = context;
    fail(flight, org_queue_timeout(flight->queue, flight->timeout, &flight->status));
}

static void on_left(void *context) {
    ReadyWaiter *waiter = context;
    Flight *flight = waiter->flight;
    ready_waiter_free(waiter);
    if (!flight->waiters)
        flight_free(flight, "cancelled");
}

static void on_passenger_timeout(void *context) {
    ReadyWaiter *waiter = context;
    const Flight *flight = waiter->flight;
    const Refusal refusal = org_queue_timeout(flight->queue, waiter->timeout, &flight->status);
    caller_refuse(&waiter->caller, flight->queue->org, &refusal);
    on_left(waiter);
}

static void announce(Flight *flight, Progress status) {
    if (progress_equal(&status, &flight->status))
        return;
    flight->status = status;
    json_free(flight->status_event);
    flight->status_event = status_encode(&status);
    const char *text = json_text(flight->status_event);
    for (ReadyWaiter *waiter = flight->waiters; waiter; waiter = waiter->next)
        caller_tell(&waiter->caller, "status", text);
}

static void on_asked(const KubeReply *reply, void *context) {
    Flight *flight = context;
    flight->create = NULL;
    flight->ask_at = clock_steady() + ASK_INTERVAL;
    if (reply->outcome == KUBE_REFUSED || reply->outcome == KUBE_NOT_FOUND)
        fail(flight, refusal_new(REFUSAL_UNAVAILABLE, NULL, "a worker could not be requested: %s",
                                 reply->message));
}

static void ask(Flight *flight, RequestName name) {
    const Org *org = flight->queue->org;
    const WorkerRequest request = {.name = name,
                                   .purpose = PURPOSE_READY,
                                   .version = org->version,
                                   .profile = org->profile,
                                   .deadline = clock_wall() + REQUEST_LIFETIME};
    flight->create =
        fleet_request(flight->queue->admission->fleet, org, &request, on_asked, flight);
}

static Refusal stopped(const Org *org) {
    return refusal_new(REFUSAL_STOPPED, NULL, "org \"%s\" is stopped, and autoStart is false",
                       org->name);
}

static void follow_start(Flight *flight) {
    const Org *org = flight->queue->org;
    const RequestName name = request_name_for_ready(org);
    const WorkerRequest *request = org_find_request(org, &name);
    const Worker *worker = match_starting(org, org->profile);
    if (worker)
        announce(flight, worker_progress(worker));
    else if (request && request->status.progress.reason[0] && !request->status.code)
        announce(flight, request->status.progress);
    else if (!flight->status.reason[0])
        announce(flight, org_queue_requested(flight->queue));

    if (flight->auto_start && org_has_version(org) && !request && !flight->create &&
        clock_steady() >= flight->ask_at)
        ask(flight, name);
}

void flight_review(OrgQueue *queue) {
    Flight *flight = queue->flight;
    if (!flight)
        return;
    const Refusal obstacle = admission_obstacle(queue->admission, queue->org);
    Readiness readiness = readiness_of(queue->org, clock_wall());
    if (obstacle.code)
        fail(flight, obstacle);
    else if (readiness == READINESS_RUNNING)
        land(flight);
    else if (readiness == READINESS_STOPPED && !flight->auto_start)
        fail(flight, stopped(queue->org));
    else
        follow_start(flight);
}

void flight_note_worker(OrgQueue *queue) {
    if (queue && queue->flight && readiness_is_running(queue->org, clock_wall()))
        land(queue->flight);
}

void flight_note_answer(OrgQueue *queue, const WorkerRequest *request) {
    if (queue && queue->flight && request->status.code &&
        text_equal(request->name.text, request_name_for_ready(queue->org).text))
        fail(queue->flight, refusal_at(request->status.code, request->status.progress));
}

static void open_flight(OrgQueue *queue, const Caller *first, const Params *params) {
    Flight *flight = NEW(Flight, .queue = queue, .auto_start = params->auto_start,
                         .timeout = params->timeout, .ends_at = clock_steady() + params->timeout,
                         .span = span_start(queue->admission->tracer, "hotpool.ready",
                                            http_header(first->exchange, "traceparent")));
    span_set_text(flight->span, "k8s.namespace.name", queue->org->pool->namespace);
    span_set_text(flight->span, "hotpool.org", queue->org->name);
    flight->timer = timer_new(on_flight_timeout, flight);
    timer_start(flight->timer, params->timeout);
    metric_add(&flights, NULL, 1);
    queue->flight = flight;
    follow_start(flight);
    org_queue_wake(queue);
}

static void board(Flight *flight, Caller caller, Millis timeout) {
    ReadyWaiter *waiter = NEW(ReadyWaiter, .flight = flight, .caller = caller, .timeout = timeout);
    if (clock_steady() + timeout < flight->ends_at) {
        waiter->timer = timer_new(on_passenger_timeout, waiter);
        timer_start(waiter->timer, timeout);
    }
    DL_APPEND(flight->waiters, waiter);
    flight->boarded++;
    flight->queue->waiting++;
    flight->queue->admission->ready_waiters++;
    http_on_leave(caller.exchange, on_left, waiter);
    caller_tell(&waiter->caller, "status", json_text(flight->status_event));
}

Refusal flight_join(Admission *admission, Org *org, Caller caller, const Params *params) {
    Refusal refusal = admission_obstacle(admission, org);
    if (refusal.code)
        return refusal;
    Readiness readiness = readiness_here(org);
    if (readiness == READINESS_RUNNING) {
        caller_answer(&caller, 200, "ready", report_of(org, readiness).text);
        return refusal;
    }
    if (readiness == READINESS_STOPPED && !params->auto_start)
        return stopped(org);

    OrgQueue *queue = org_queue_of(admission, org);
    refusal = org_queue_crowding(queue);
    if (refusal.code)
        return refusal;
    if (!queue->flight)
        open_flight(queue, &caller, params);
    board(queue->flight, caller, params->timeout);
    return refusal;
}
