/* An asynchronous call to the shim: one attempt, or as many as its `retry` asks for. */
#pragma once

#include "client/result.h"
#include "http/client.h"

typedef struct ShimEndpoint {
    const char *url;                /* SCHEME://HOST:PORT */
    const char *token;              /* optional */
    const HttpTransport *transport; /* optional */
} ShimEndpoint;

typedef enum ShimLookup {
    SHIM_LOOKUP_FOUND,
    SHIM_LOOKUP_PENDING, /* the call asks again shortly, and counts no attempt */
    SHIM_LOOKUP_FAILED,  /* the attempt ends with no answer, and with the error as its message */
} ShimLookup;

/* How to reach a shim. It must outlive its calls. */
typedef struct ShimClient {
    /* Runs before each attempt, since any replica can serve any call. What the endpoint points to
     * is copied at once. */
    ShimLookup (*find_endpoint)(ShimEndpoint *endpoint, Error *error, void *context);

    /* Optional. Sees the result of each attempt that was sent, to choose better next time. */
    void (*attempt_ended)(const char *url, const ShimResult *result, void *context);
    void *context;
} ShimClient;

/* The events of a stream. `progress` is optional, and the others are needed with `hold` only. */
typedef struct ShimStreamListener {
    void (*progress)(const Progress *progress, void *context);
    void (*granted)(const ShimGrant *grant, void *context);
    void (*renewed)(const ShimLease *lease, void *context);
} ShimStreamListener;

/* Returns the pause before the next attempt, or NEVER to end the call with this failure. */
typedef Millis ShimRetry(const ShimResult *failure, unsigned attempts, void *context);

/* The result lasts until it returns. A held call succeeds when its session is released. */
typedef void ShimDone(const ShimResult *result, void *context);

typedef struct ShimCallOptions {
    const ShimClient *client;
    ShimRequest request; /* copied; its `wait` is for all attempts together */
    Millis timeout;      /* of each attempt; 0 leaves the shim time to answer, or to hold */
    ShimStreamListener listener;
    ShimRetry *retry; /* NULL makes a single attempt */
    ShimDone *done;
    void *context;
} ShimCallOptions;

typedef struct ShimCall ShimCall;

/* Callbacks run on later turns of the loop. `done` runs once, and the handle is invalid from then
 * on. */
ShimCall *shim_call_start(const ShimCallOptions *options);

/* Hangs up; no callback runs after this. Accepts NULL. The listener may call it, but not `retry`.
 */
void shim_call_cancel(ShimCall *call);
