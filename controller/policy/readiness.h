/* Whether an org is running. */
#pragma once

#include "model/org.h"

typedef enum Readiness {
    READINESS_STOPPED,
    READINESS_STARTING,
    READINESS_RUNNING, /* it has a default worker, though perhaps not a free one */
} Readiness;

const char *readiness_name(Readiness readiness);

bool readiness_is_running(const Org *org, Millis now);
Readiness readiness_of(const Org *org, Millis now);
