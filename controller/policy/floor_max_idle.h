/* floorMaxIdle: an org's floors and its prewarm lapse when it has had no session for so long. */
#pragma once

#include "model/org.h"

static inline Millis floor_lapses_at(const Org *org) {
    return org->workers[WORKER_HOT].count ? NEVER : org->active_at + org->spec.floor_max_idle;
}
