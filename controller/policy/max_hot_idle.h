/* maxHotIdle: a ceiling on the sum of all that an org has parked, whatever its floors say. */
#pragma once

#include "model/org.h"

/* Adds a worker to what the org has parked, unless that would break the ceiling. */
bool max_hot_idle_admits(const Org *org, Footprint *parked, Profile profile);
