/* Promises 3, 5 and 9: each new pod fits under its pool's cap, and a caller or `prewarm` wanted it.
 */
#pragma once

#include "pods.h"

void creations_check(const PodHistory *pod);
