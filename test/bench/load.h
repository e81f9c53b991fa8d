/* The load client. The shim and the API server get the same one: kept-alive HTTP/1.1 connections to
 * 127.0.0.1, on which nothing is built or parsed while the clock runs. */
#pragma once

#include "base/loop.h"

#include <event2/http.h>

typedef struct Target {
    unsigned port;
    bool tls;
    const char *token; /* optional */
} Target;

/* One request, and what became of it. Times are by clock_seconds(). */
typedef struct Shot {
    enum evhttp_cmd_type method;
    const char *path;
    const char *body; /* optional; a merge patch if the method is PATCH */
    bool stream;      /* asks for server-sent events */
    int expected;     /* any other status ends the run */

    char *answer;
    double sent, begun, ended; /* `begun` is when the answer's header came */
} Shot;

typedef struct Client Client;

/* Connects on first use, and lasts until the test ends. */
Client *client_new(Target target);

/* One shot at a time. */
void client_fire(Client *client, Shot *shot, Callback *done, void *context);

typedef struct Crowd {
    Client **clients;
    size_t count;
} Crowd;

/* So many clients, dealt out among the targets. */
Crowd crowd_new(size_t count, const Target targets[], size_t target_count);

/* Shots that a crowd works through: each client takes the next one when it has had its answer. */
typedef struct Volley {
    Shot *shots;
    size_t count, fired, answered;
    double started, seconds;
} Volley;

Volley *volley_new(size_t count);
Volley *volley_of(size_t count, Shot shot);
Volley *volley_start(Volley *volley, Crowd crowd);
Volley *volley_wait(Volley *volley);
Volley *volley_run(Volley *volley, Crowd crowd);

static inline bool volley_over(const Volley *volley) {
    return volley->answered == volley->count;
}

/* Runs the loop until the condition holds. Unlike EVENTUALLY, it adds no delay to any event. */
#define RUN_UNTIL(condition)                            \
    for (Millis since_ = clock_steady(); !(condition);) \
    load_turn(since_, #condition)
void load_turn(Millis since, const char *awaited);

void run_for(Millis duration);
