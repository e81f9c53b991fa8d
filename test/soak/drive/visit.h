/* One call for a session, and all that its client then does with it. It writes down what it saw,
 * and judges nothing. */
#pragma once

#include "habits.h"

typedef struct VisitOptions {
    const Tenant *tenant;
    const Habit *habit;
    Dice *dice;
    /* Optional. Once it has a session it counts this down, and stays until that reaches 0. */
    int *awaited;
    void (*done)(bool served, void *context);
    void *context;
} VisitOptions;

/* It frees itself after `done`. */
void visit_start(const VisitOptions *options);
