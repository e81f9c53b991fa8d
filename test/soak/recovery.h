/* Shared by the driver and the checker. */
#pragma once

#include "base/clock.h"

/* How long after it has healed a fault may still show: a killed shim's WorkerRequests live for 30
 * s, and a new leader lets no lease expire for as long. */
#define RECOVERY_TIME (35 * SECOND)
