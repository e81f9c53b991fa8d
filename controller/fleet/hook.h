/* Calls a worker's activate or reset hook. */
#pragma once

#include "fleet/fleet.h"
#include "http/client.h"

typedef struct HookTimeouts {
    Millis connect; /* 0 leaves it to `whole` */
    Millis whole;
} HookTimeouts;

/* The worker must have that hook and an address, and the fleet a key. */
HttpCall *hook_call(const Fleet *fleet, const Worker *worker, TokenPurpose purpose,
                    HookTimeouts timeouts, HttpDone *done, void *context);

/* A hook's answer is its status, whatever becomes of the body. It is 0 if there was none. */
static inline int hook_status(const HttpResponse *response) {
    return response->status ? response->status : response->partial_status;
}

static inline bool hook_succeeded(const HttpResponse *response) {
    return hook_status(response) / 100 == 2;
}

/* What went wrong. It leaves out the body, which is the tenant's. */
Error hook_failure(TokenPurpose purpose, const HttpResponse *response);
