/* Tools spell one pod template in many ways: with `creationTimestamp: null`, `resources: {}` or
 * `args: []`, and without. */
#pragma once

#include "base/json.h"

/* Removes the nulls and the empty values that mean the same to Kubernetes as an absent field. */
void template_prune(Json *json);
