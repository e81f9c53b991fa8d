/* Judges which pods were created, which parked ones were retired, and which remain. */
#pragma once

#include "pods.h"

void capacity_judge_creation(const Pod *pod);

/* pod->now is still parked. */
void capacity_judge_retirement(Pod *pod, Millis at);

/* After the replay. */
void capacity_judge_rest(void);
