/* The ways in which a client uses hotpool. */
#pragma once

#include "dice.h"
#include "tenants.h"

typedef enum Ending {
    ENDING_RELEASE,
    ENDING_DISCARD,
    ENDING_VANISH, /* says nothing more, and closes a held stream */
} Ending;

typedef struct Habit {
    const char *name;
    bool ready; /* it only waits for the org to be running */
    bool stream, queue, hold, renew;
    bool small;      /* it asks for a profile and a TTL of its own */
    Millis patience; /* it hangs up within this time, if not 0 */
    Millis stay;     /* it keeps the session for up to this long */
    Ending ending;
} Habit;

const Habit *habit_choose(Dice *dice, Temper temper);

/* The pause between two sessions. */
Millis habit_rest(Dice *dice, Temper temper);

/* The body of its call. */
Json *habit_request(const Habit *habit);
