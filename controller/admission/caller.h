/* Answers a client, plainly or as a stream of events. */
#pragma once

#include "http/server.h"
#include "model/org.h"

typedef struct Caller {
    HttpExchange *exchange;
    bool wants_stream;
    bool streaming; /* the stream has begun, so a refusal is an event rather than a status */
} Caller;

Caller caller_of(HttpExchange *exchange);

/* Begins the stream, if the caller asked for one. */
void caller_accept(Caller *caller);

/* The data of a `status` event. */
Json *status_encode(const Progress *progress);

/* Sends an event, if the caller asked for a stream. */
void caller_tell(Caller *caller, const char *event, const char *json);

/* These end the exchange. `org` labels the refusal's metric, and may be NULL. */
void caller_answer(Caller *caller, int status, const char *event, const char *json);
void caller_refuse(Caller *caller, const Org *org, const Refusal *refusal);

/* Has the series exist from 0 for the refusals that are the platform's to mend. */
void caller_declare_metrics(const Org *org);
