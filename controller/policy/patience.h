/* How long an org's callers wait before they hang up. A grant that goes out just as its caller
 * leaves costs the worker for a whole lease, and in a long queue it is always the first who is
 * about to leave. So while callers are hanging up, those with time left are served first. */
#pragma once

#include "model/org.h"

/* Starts zeroed. */
typedef struct HangUps {
    Millis waits[16]; /* how long the latest of them had waited */
    size_t count;
    Millis last_at;
} HangUps;

void hang_ups_note(HangUps *hang_ups, Millis waited, Millis now);

/* A caller who has waited between these two times may be about to leave. */
typedef struct RiskyWaits {
    Millis from, until;
} RiskyWaits;

/* Empty unless several callers have hung up lately. */
RiskyWaits hang_ups_risky_waits(const HangUps *hang_ups, Millis now);

/* How many new workers of this profile may be on their way to a caller who has just given up. Such
 * a worker is soon given back, so the caller's retry needs no other. It is 0 unless a caller gave
 * up lately, at `gave_up_at`. */
int64_t grants_in_doubt(const Org *org, Profile profile, Millis gave_up_at, Millis now);
