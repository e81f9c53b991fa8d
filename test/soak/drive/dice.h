/* Seeded choices. Each actor has dice of its own, so that its script does not depend on timing. */
#pragma once

#include "base/memory.h"

typedef struct Dice {
    unsigned short state[3];
} Dice;

/* The next actor's dice. srand48() sets the seed. */
static inline Dice dice_new(void) {
    return (Dice){
        {(unsigned short)lrand48(), (unsigned short)lrand48(), (unsigned short)lrand48()}};
}

/* From 0 to `sides` - 1. */
static inline long dice_roll(Dice *dice, long sides) {
    return nrand48(dice->state) % sides;
}

#define DICE_PICK(dice, array) ((array)[dice_roll(dice, (long)COUNT_OF(array))])
