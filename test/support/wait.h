#pragma once

#include "base/clock.h"

#include <criterion/criterion.h>

/* How long anything may take. It is generous, for only a failing test waits it out. */
#define PATIENCE (45 * SECOND)

/* Waits until the condition holds, and fails the test if it never does. */
#define EVENTUALLY(condition) EVENTUALLY_WITHIN(PATIENCE, condition)
#define EVENTUALLY_WITHIN(limit, condition)             \
    for (Millis since_ = clock_steady(); !(condition);) \
    cr_assert(wait_again(since_, limit), "never true: %s", #condition)

/* Fails the test unless the condition holds throughout. Load can hide a fault from this, but
 * cannot make it fail. */
#define CONSISTENTLY(duration, condition)                           \
    do {                                                            \
        Millis since_ = clock_steady();                             \
        do                                                          \
            cr_assert(condition, "no longer true: %s", #condition); \
        while (wait_again(since_, duration));                       \
    } while (0)

/* Lets time pass, while calls in flight and the test's hook server go on. */
void wait_for(Millis duration);

/* Pauses, longer as the wait goes on. Returns false instead once `limit` has passed. */
bool wait_again(Millis since, Millis limit);

/* One short turn of such waiting, which ends early if a call makes progress. */
void wait_turn(void);
