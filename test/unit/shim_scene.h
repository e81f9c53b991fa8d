/* A shim's callers and requests beside the scene's org. */
#pragma once

#include "policy/dispatch.h"
#include "scene.h"

extern DispatchInputs shim;

/* These begin and end the scene too. Its pool allows other profiles. */
void shim_begin(void);
void shim_end(void);

QueuedCaller *shim_arrive(Profile profile, bool queues, Millis age);

/* Makes the shim's record of a request, and the request itself. */
OwnRequest *shim_make_request(Profile profile, bool fail_fast);

const Dispatch *shim_dispatch(void);
