/* When a start that has not failed is worth reporting in its org's status. Pods often wait a while
 * for a node, and hooks often fail at first, so neither counts at once. */
#pragma once

#include "model/org.h"

#define STUCK_PATIENCE (20 * SECOND)

/* For a pod that most likely only waits for an autoscaler's new node, or for a preemption. */
#define NEW_NODE_PATIENCE (3 * MINUTE)

/* From when the starting worker counts as stuck, if nothing changes; NEVER if it is getting on.
 * `hook_failing_since` is 0 unless its activate hook is failing. `org_is_running` says whether the
 * org has a healthy worker, which shows that its pods fit somewhere. */
Millis stuck_start_from(const Worker *worker, Millis hook_failing_since, bool org_is_running);
