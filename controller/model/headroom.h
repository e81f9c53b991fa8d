/* headroom: the placeholder pods that hold a worker's place on a node until one preempts them. */
#pragma once

#include "model/pod_status.h"
#include "model/pool.h"

/* The spec of a placeholder for a worker's pod, which it may change. */
Json *headroom_placeholder_spec(const Pool *pool, Json *pod);

/* Whether the kubelet refuses to start it because neither the pod nor its image names a user. */
bool headroom_lacks_user(Json *placeholder, const PodStatus *status);

/* Gives a placeholder that is yet to be created a user other than root, unless it has one. */
void headroom_name_user(Json *placeholder);
