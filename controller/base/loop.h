/* The process's one event loop, and timers on it. Nothing may block the loop. */
#pragma once

#include "base/clock.h"

typedef void Callback(void *context);

/* Made on first use, which also makes the process ignore SIGPIPE. */
struct event_base *loop_base(void);

/* Runs until loop_stop(). */
void loop_run(void);
void loop_stop(void);

/* Calls `handler` on the loop for each SIGTERM or SIGINT. */
void loop_on_termination(Callback *handler, void *context);

typedef struct Timer Timer;

/* A one-shot timer, not yet running. Its callback may restart or free it. */
Timer *timer_new(Callback *fire, void *context);
void timer_free(Timer *timer);

/* Fires after `delay`, instead of whenever it was due. A delay of 0 or less means the loop's next
 * turn, and NEVER (or a time until NEVER) stops the timer. */
void timer_start(Timer *timer, Millis delay);

/* Like timer_start(), but keeps an earlier due time. */
void timer_start_within(Timer *timer, Millis delay);

/* Fires as soon as the running callback has returned, before the loop polls for I/O again. */
void timer_fire_before_io(Timer *timer);

void timer_stop(Timer *timer);
bool timer_running(const Timer *timer);
