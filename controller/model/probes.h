#pragma once

#include "base/clock.h"
#include "base/json.h"

/* The longest that the probes in a pod's spec can keep healthy, running containers from being
 * Ready. It is 0 for a pod without probes. */
Millis probes_longest_delay(Json *spec);
