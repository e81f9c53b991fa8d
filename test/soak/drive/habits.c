#include "habits.h"

/* A session that is left to its lease takes a worker away for up to a minute. */
#define VANISHING_INTERVAL (10 * SECOND)

static const Habit QUICK[] = {
    {"plain", .stream = false},
    {"streamed", .stream = true},
    {"queued", .queue = true},
    {"held", .stream = true, .hold = true},
};

static const Habit OTHERS[] = {
    {"small", .small = true},
    {"small", .small = true, .stream = true, .queue = true, .stay = SECOND},
    {"renewing", .renew = true, .stay = 3 * SECOND},
    {"held", .stream = true, .hold = true, .stay = 7 * SECOND},
    {"discarding", .ending = ENDING_DISCARD},
    {"impatient", .stream = true, .patience = 60},
    {"hanging up", .stream = true, .hold = true, .stay = SECOND, .ending = ENDING_VANISH},
    {"ready", .ready = true},
    {"ready", .ready = true, .stream = true},
    {"vanishing", .ending = ENDING_VANISH},
};

static const Habit PRESSING[] = {
    {"queued", .queue = true, .stay = 3 * SECOND},
    {"renewing", .queue = true, .stream = true, .renew = true, .stay = 3 * SECOND},
    {"discarding", .queue = true, .stay = 3 * SECOND, .ending = ENDING_DISCARD},
};

const Habit *habit_choose(Dice *dice, Temper temper) {
    static Millis next_vanishing;
    if (temper == TEMPER_PRESSING)
        return &DICE_PICK(dice, PRESSING);
    const Habit *quick = &DICE_PICK(dice, QUICK), *other = &DICE_PICK(dice, OTHERS);
    if (dice_roll(dice, temper == TEMPER_BUSY ? 200 : 2) != 0)
        return quick;
    if (other->ending == ENDING_VANISH && !other->hold) {
        if (clock_steady() < next_vanishing)
            return quick;
        next_vanishing = clock_steady() + VANISHING_INTERVAL;
    }
    return other;
}

Millis habit_rest(Dice *dice, Temper temper) {
    if (temper == TEMPER_BUSY)
        return 0;
    return dice_roll(dice, temper == TEMPER_SELDOM ? 20 * SECOND : SECOND);
}

Json *habit_request(const Habit *habit) {
    Json *body = JSON_OBJECT({"timeout", json_string("8s")});
    if (habit->ready)
        return body;
    json_set(body, "queue", json_boolean(habit->queue));
    json_set(body, "hold", json_boolean(habit->hold));
    if (habit->small) {
        json_set(body, "cpu", json_string(SMALL_CPU));
        json_set(body, "memory", json_string(SMALL_MEMORY));
        json_set(body, "ttl", json_string("4s"));
    }
    return body;
}
