/* The load generator. The shim and the API server get the same one: kept-alive HTTP/1.1 connections
 * to 127.0.0.1, on which nothing is built or parsed while the clock runs. client/ spells the shim's
 * requests and reads its answers, before and after. */
#pragma once

#include "base/loop.h"

#include <event2/http.h>

typedef struct LoadTarget {
    unsigned port;
    bool tls;
    const char *token; /* optional */
} LoadTarget;

/* One request, and what became of it. Times are by clock_seconds(). */
typedef struct TimedRequest {
    enum evhttp_cmd_type method;
    const char *path;
    const char *body; /* optional; a merge patch if the method is PATCH */
    bool stream;      /* asks for server-sent events */
    const char *org;  /* of a request to the shim */
    int expected;     /* any other status ends the run */

    char *answer;
    double sent, begun, ended; /* `begun` is when the answer's header came */
} TimedRequest;

/* It connects on first use, and lasts until the test ends. */
typedef struct LoadConnection LoadConnection;

typedef struct ConnectionSet {
    LoadConnection **items;
    size_t count;
} ConnectionSet;

/* So many connections, spread evenly over the targets. */
ConnectionSet connections_new(size_t count, const LoadTarget targets[], size_t target_count);

/* Requests that connections work through: each sends the next one when it has had its answer. */
typedef struct RequestBatch {
    TimedRequest *requests;
    size_t count, sent_count, answered_count;
    double started, seconds;
} RequestBatch;

RequestBatch *batch_new(size_t count);
RequestBatch *batch_of(size_t count, TimedRequest request);
RequestBatch *batch_start(RequestBatch *batch, ConnectionSet connections);
RequestBatch *batch_wait(RequestBatch *batch);
RequestBatch *batch_run(RequestBatch *batch, ConnectionSet connections);

static inline bool batch_is_done(const RequestBatch *batch) {
    return batch->answered_count == batch->count;
}

/* Runs the loop until the condition holds. Unlike EVENTUALLY, it adds no delay to any event. */
#define RUN_UNTIL(condition)                            \
    for (Millis since_ = clock_steady(); !(condition);) \
    load_turn(since_, #condition)
void load_turn(Millis since, const char *awaited);

void run_for(Millis duration);
