/* Which of a pod's containers have ended for good, and which one is to blame. */
#pragma once

#include "base/json.h"

/* Whether a container has ended that the pod cannot be Ready without, and that nothing restarts. */
bool pod_has_dead_container(Json *pod, bool ready);

/* The status of the container that failed first, or NULL if none has ended. `worker` names the one
 * for which even the exit code 0 is a failure. */
Json *pod_first_failed_container(Json *pod, const char *worker);
