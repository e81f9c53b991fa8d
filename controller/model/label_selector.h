#pragma once

#include "base/json.h"

/* Whether a Kubernetes LabelSelector selects these labels. An empty one selects everything, and
 * NULL nothing. */
bool label_selector_matches(Json *selector, Json *labels);
