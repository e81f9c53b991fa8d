/* Reads a pod as the API server stores it in etcd. */
#pragma once

#include "base/json.h"

/* {pod, uid, image, requests, limits, ip, phase, ready, terminating, labels, annotations}, with
 * "hotpool.dev/" taken off the keys. The container is the first. */
Json *stored_pod_decode(const char *data, size_t size);
