/* A Kubernetes object's resourceVersion, which is an etcd revision and so can be compared. */
#pragma once

#include "base/json.h"

/* The object's resourceVersion as a number; 0 if it has none. Accepts NULL. */
uint64_t resource_version_of(Json *object);
