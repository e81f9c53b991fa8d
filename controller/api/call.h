/* One call of the API, from its request line to its answer. */
#pragma once

#include "api/api.h"
#include "api/route.h"

typedef struct ApiCall {
    Caller caller;
    const Api *api;
    HttpExchange *exchange;
    Principal *principal; /* only on calls about sessions */
    Route *route;         /* until its endpoint has it: thousands of calls may wait */
    double arrived;       /* by clock_seconds() */
    bool wants_stream;
    bool streaming; /* the stream has begun, so a refusal is an event rather than a status */
    bool holds;     /* the stream stays open after the grant or the renewal */
} ApiCall;

/* It frees itself when it has been answered, or when its client leaves. */
ApiCall *api_call_new(const Api *api, HttpExchange *exchange);
