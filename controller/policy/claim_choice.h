/* Which parked worker a shim tries to claim.
 *
 * Normally it is the most recently parked, so that the others age and expire. But every replica
 * would choose that one at once. So a replica that loses races chooses among the most recent few: a
 * number that doubles with each lost race, and halves with each quiet second. Their UIDs place
 * those workers on a ring, and each replica takes the next after a point of its own. */
#pragma once

#include "model/org.h"

/* Starts zeroed. */
typedef struct Contention {
    uint32_t spread;
    uint32_t ring_origin;
    Millis lost_at;
} Contention;

/* `ring_origin` should be random. */
void contention_note_lost_race(Contention *contention, uint32_t ring_origin, Millis now);

/* NULL if no parked worker can serve this profile. */
Worker *claim_choice(const Org *org, Profile profile, const Contention *contention, Millis now);
