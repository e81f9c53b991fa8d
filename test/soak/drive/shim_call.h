/* A call to one of the shims, plain or streamed. */
#pragma once

#include "dice.h"
#include "tenants.h"

#include "base/clock.h"
#include "base/json.h"

typedef enum Hearing {
    HEARD_NEWS, /* an event of a stream that stays open; all others end the call */
    HEARD_SUCCESS,
    HEARD_REFUSAL,
    HEARD_NO_VERDICT, /* no answer, or `unavailable` */
} Hearing;

/* `data` may be NULL. */
typedef void ShimHeard(Hearing hearing, Json *data, void *context);

typedef struct ShimRequest {
    const Tenant *tenant;
    const char *method, *path;
    const char *body; /* optional */
    bool stream;
    Millis timeout;
    Dice *dice;
    ShimHeard *heard;
    void *context;
} ShimRequest;

typedef struct ShimCall ShimCall;

ShimCall *shim_call(const ShimRequest *request);
const char *shim_call_server(const ShimCall *call);

/* Closes a stream, but not from within `heard`. Accepts NULL. */
void shim_call_hang_up(ShimCall *call);
