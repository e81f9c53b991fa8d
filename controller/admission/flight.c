/* A flight belongs to the desk, not to its first caller, so anyone may leave. It keeps a
 * WorkerRequest in existence whose name is the same on every replica: their creates collide, and
 * the controller sees one request. Only the controller deletes it. */
#include "admission/flight.h"

#include "model/roster.h"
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

typedef struct Passenger {
    Flight *flight;
    Caller caller;
    Millis timeout;
    Timer *timer; /* only if its timeout ends before the flight's */
    struct Passenger *prev, *next;
} Passenger;

struct Flight {
    Desk *desk;
    bool auto_start;
    Millis timeout;
    Millis ends_at; /* on the steady clock, like `ask_at` */
    Timer *timer;
    Passenger *passengers;
    int64_t boarded;
    Notice status;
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
               org->workers[WORKER_HOT_IDLE].count, roster_starting(org));
    return report;
}

static Readiness readiness_here(const Org *org) {
    const Desk *desk = org->attachment;
    Readiness readiness = readiness_of(org, clock_wall());
    return readiness == READINESS_STOPPED && desk && desk->flight ? READINESS_STARTING : readiness;
}

Notice readiness_report(Admission *admission, const Org *org, Caller caller) {
    const Notice outage = admission_outage(admission);
    if (!outage.refusal)
        http_reply(caller.exchange, 200, "application/json",
                   report_of(org, readiness_here(org)).text);
    return outage;
}

static void passenger_free(Passenger *passenger) {
    Flight *flight = passenger->flight;
    DL_DELETE(flight->passengers, passenger);
    flight->desk->waiting--;
    flight->desk->admission->ready_waiters--;
    timer_free(passenger->timer);
    free(passenger);
}

static void flight_free(Flight *flight, const char *failure) {
    span_set_int(flight->span, "hotpool.waiter_count", flight->boarded);
    span_end(flight->span, failure);
    flight->desk->flight = NULL;
    kube_call_cancel(flight->create);
    timer_free(flight->timer);
    json_free(flight->status_event);
    free(flight);
}

static void land(Flight *flight) {
    const Report report = report_of(flight->desk->org, READINESS_RUNNING);
    while (flight->passengers) {
        caller_answer(&flight->passengers->caller, 200, "ready", report.text);
        passenger_free(flight->passengers);
    }
    flight_free(flight, NULL);
}

static void fail(Flight *flight, Notice refusal) {
    while (flight->passengers) {
        caller_refuse(&flight->passengers->caller, flight->desk->org, &refusal);
        passenger_free(flight->passengers);
    }
    flight_free(flight, refusal_code(refusal.refusal));
}

static void on_flight_timeout(void *context) {
    Flight *flight = context;
    fail(flight, desk_timeout(flight->desk, flight->timeout, &flight->status));
}

static void on_left(void *context) {
    Passenger *passenger = context;
    Flight *flight = passenger->flight;
    passenger_free(passenger);
    if (!flight->passengers)
        flight_free(flight, "cancelled");
}

static void on_passenger_timeout(void *context) {
    Passenger *passenger = context;
    const Flight *flight = passenger->flight;
    const Notice refusal = desk_timeout(flight->desk, passenger->timeout, &flight->status);
    caller_refuse(&passenger->caller, flight->desk->org, &refusal);
    on_left(passenger);
}

static void announce(Flight *flight, Notice status) {
    if (notice_equal(&status, &flight->status))
        return;
    flight->status = status;
    json_free(flight->status_event);
    flight->status_event = status_encode(&status);
    const char *text = json_text(flight->status_event);
    for (Passenger *passenger = flight->passengers; passenger; passenger = passenger->next)
        caller_tell(&passenger->caller, "status", text);
}

static void on_asked(const KubeReply *reply, void *context) {
    Flight *flight = context;
    flight->create = NULL;
    flight->ask_at = clock_steady() + ASK_INTERVAL;
    if (reply->outcome == KUBE_REFUSED || reply->outcome == KUBE_NOT_FOUND)
        fail(flight, notice_of(REFUSAL_UNAVAILABLE, NULL, "a worker could not be requested: %s",
                               reply->message));
}

static void ask(Flight *flight, RequestName name) {
    const Org *org = flight->desk->org;
    const Request request = {.name = name,
                             .purpose = PURPOSE_READY,
                             .version = org->version,
                             .profile = org->profile,
                             .deadline = clock_wall() + REQUEST_LIFETIME};
    flight->create = fleet_request(flight->desk->admission->fleet, org, &request, on_asked, flight);
}

static Notice stopped(const Org *org) {
    return notice_of(REFUSAL_STOPPED, NULL, "org \"%s\" is stopped, and autoStart is false",
                     org->name);
}

static void follow_start(Flight *flight) {
    const Org *org = flight->desk->org;
    const RequestName name = request_name_for_ready(org);
    const Request *request = roster_request(org, &name);
    const Worker *worker = match_starting(org, org->profile);
    if (worker)
        announce(flight, worker_notice(worker, REFUSAL_NONE));
    else if (request && request->answer.reason[0] && !request->answer.refusal)
        announce(flight, request->answer);
    else if (!flight->status.reason[0])
        announce(flight, desk_requested(flight->desk));

    if (flight->auto_start && org_is_settled(org) && !request && !flight->create &&
        clock_steady() >= flight->ask_at)
        ask(flight, name);
}

void flight_review(Desk *desk) {
    Flight *flight = desk->flight;
    if (!flight)
        return;
    const Notice obstacle = admission_obstacle(desk->admission, desk->org);
    Readiness readiness = readiness_of(desk->org, clock_wall());
    if (obstacle.refusal)
        fail(flight, obstacle);
    else if (readiness == READINESS_RUNNING)
        land(flight);
    else if (readiness == READINESS_STOPPED && !flight->auto_start)
        fail(flight, stopped(desk->org));
    else
        follow_start(flight);
}

void flight_note_worker(Desk *desk) {
    if (desk && desk->flight && readiness_is_running(desk->org, clock_wall()))
        land(desk->flight);
}

void flight_note_answer(Desk *desk, const Request *request) {
    if (desk && desk->flight && request->answer.refusal &&
        text_equal(request->name.text, request_name_for_ready(desk->org).text))
        fail(desk->flight, request->answer);
}

static void open_flight(Desk *desk, const Caller *first, const Params *params) {
    Flight *flight = NEW(Flight, .desk = desk, .auto_start = params->auto_start,
                         .timeout = params->timeout, .ends_at = clock_steady() + params->timeout,
                         .span = span_start(desk->admission->tracer, "hotpool.ready",
                                            http_header(first->exchange, "traceparent")));
    span_set_text(flight->span, "k8s.namespace.name", desk->org->pool->namespace);
    span_set_text(flight->span, "hotpool.org", desk->org->name);
    flight->timer = timer_new(on_flight_timeout, flight);
    timer_start(flight->timer, params->timeout);
    metric_add(&flights, NULL, 1);
    desk->flight = flight;
    follow_start(flight);
    desk_wake(desk);
}

static void board(Flight *flight, Caller caller, Millis timeout) {
    Passenger *passenger = NEW(Passenger, .flight = flight, .caller = caller, .timeout = timeout);
    if (clock_steady() + timeout < flight->ends_at) {
        passenger->timer = timer_new(on_passenger_timeout, passenger);
        timer_start(passenger->timer, timeout);
    }
    DL_APPEND(flight->passengers, passenger);
    flight->boarded++;
    flight->desk->waiting++;
    flight->desk->admission->ready_waiters++;
    http_on_leave(caller.exchange, on_left, passenger);
    caller_tell(&passenger->caller, "status", json_text(flight->status_event));
}

Notice flight_join(Admission *admission, Org *org, Caller caller, const Params *params) {
    Notice refusal = admission_obstacle(admission, org);
    if (refusal.refusal)
        return refusal;
    Readiness readiness = readiness_here(org);
    if (readiness == READINESS_RUNNING) {
        caller_answer(&caller, 200, "ready", report_of(org, readiness).text);
        return refusal;
    }
    if (readiness == READINESS_STOPPED && !params->auto_start)
        return stopped(org);

    Desk *desk = desk_of(admission, org);
    refusal = desk_crowding(desk);
    if (refusal.refusal)
        return refusal;
    if (!desk->flight)
        open_flight(desk, &caller, params);
    board(desk->flight, caller, params->timeout);
    return refusal;
}
