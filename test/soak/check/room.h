/* Promise 8: no capacity_exhausted while a worker that nobody can use holds a place. */
#pragma once

#include "pods.h"

/* The pod is parked, and stays so until `until`. */
void room_check_parked(const PodHistory *pod, Millis until);

/* After the replay. */
void room_check_rest(void);
