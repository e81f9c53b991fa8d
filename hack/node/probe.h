#pragma once

#include "base/json.h"
#include "base/loop.h"

typedef struct Probe Probe;

/* Tries a container's httpGet readiness probe, more often than a kubelet would, and calls `passed`
 * at its first success. Returns NULL if the container has no such probe. */
Probe *probe_start(Json *container, const char *ip, Callback *passed, void *context);
void probe_free(Probe *probe);
