/* Private to client/: one HTTP exchange with one shim, plain or streamed. */
#pragma once

#include "client/call.h"

typedef struct ShimAttemptOptions {
    const ShimEndpoint *endpoint;
    ShimOperation operation;
    const char *method, *path;
    Json *body; /* optional */
    bool stream, hold;
    Millis timeout;
    ShimStreamListener listener;
    void *listener_context;
    ShimDone *done;
    void *context;
} ShimAttemptOptions;

typedef struct ShimAttempt ShimAttempt;

/* The handle is invalid once `done` runs. */
ShimAttempt *shim_attempt_start(const ShimAttemptOptions *options);

/* Closes the connection. Accepts NULL, and may be called from the listener. */
void shim_attempt_cancel(ShimAttempt *attempt);
