/* Judges which pods were created, which parked ones were retired, and which remain. */
#pragma once

#include "pods.h"

void capacity_judge_creation(const PodHistory *pod);

/* pod->now is still parked. */
void capacity_judge_retirement(PodHistory *pod, Millis at);

/* After the replay. */
void capacity_judge_rest(void);
