/* Seeded choices. Each actor has a generator of its own, so that its script does not depend on the
 * timing of the others. */
#pragma once

#include "base/memory.h"

typedef struct Rng {
    unsigned short state[3];
} Rng;

/* The next actor's generator. srand48() sets the seed of them all. */
static inline Rng rng_new(void) {
    return (Rng){{(unsigned short)lrand48(), (unsigned short)lrand48(), (unsigned short)lrand48()}};
}

static inline long rng_below(Rng *rng, long limit) {
    return nrand48(rng->state) % limit;
}

#define RNG_PICK(rng, array) ((array)[rng_below(rng, (long)COUNT_OF(array))])
