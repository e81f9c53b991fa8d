/* Promises 5 and 7: a parked worker is retired only for a cause, or past its TTL and its floor. */
#pragma once

#include "pods.h"

/* pod->now is still parked. */
void retirements_check(PodHistory *pod, Millis at);
