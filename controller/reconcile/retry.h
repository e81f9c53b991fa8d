/* The one back-off for the leader's calls to the API server. */
#pragma once

#include "base/clock.h"

/* Starts zeroed. */
typedef struct Retry {
    unsigned failures; /* in a row */
} Retry;

/* Takes in a call's outcome. Returns how long to wait before the next call: 0 after a success. */
Millis retry_delay(Retry *retry, bool failed);

/* `kind` is the log's key for the object's name: "pod", "org" and so on. `org` is optional. */
void retry_log(const char *namespace, const char *org, const char *action, const char *kind,
               const char *name, const char *error);
