/* A keyed work queue with timers. Events only enqueue keys; the handler reads the present state. */
#pragma once

#include "base/clock.h"

typedef struct WorkQueue WorkQueue;

/* Returns the delay after which the key is due again, or NEVER. It may add keys, its own too. */
typedef Millis WorkHandler(const char *key, void *context);

/* `name` labels the queue's metrics. */
WorkQueue *work_queue_new(const char *name, WorkHandler *handler, void *context);
void work_queue_free(WorkQueue *queue);

/* Has the key handled after `delay` at the latest, and never before the loop's next turn. However
 * often a key is added, it is handled once, at the earliest of its times. Keys that are due run in
 * order, a few milliseconds' worth per turn of the loop. */
void work_queue_add(WorkQueue *queue, const char *key, Millis delay);
