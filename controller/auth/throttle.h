/* Paces the reviews that one source can cause: all unknown callers of a kind, or one user.
 *
 * A source has a credit, which refills steadily. A review that ends in a denial costs many times
 * as much as any other, so a crowd of rightful callers passes almost freely, while a flood of bad
 * tokens soon slows to a trickle. */
#pragma once

#include "base/loop.h"

/* Created on first use, in a table that starts as NULL, and freed once it is idle and its credit is
 * full. */
typedef struct Throttle Throttle;

/* A review's place with a throttle. Its owner sets `start` and `context`, and keeps it alive. */
typedef struct ThrottleSlot {
    Callback *start;
    void *context;
    Throttle *throttle;
    bool started;
    struct ThrottleSlot *prev, *next;
} ThrottleSlot;

/* Whether denials have used up the source's credit, so that it is no use waiting. */
bool throttle_exhausted(Throttle *table, const char *source);

/* Starts the slot now or later, in order of arrival. */
void throttle_enqueue(Throttle **table, const char *source, ThrottleSlot *slot);

/* Whether the slot is still waiting, with a throttle that is exhausted. */
bool throttle_slot_is_starved(const ThrottleSlot *slot);

/* Ends a slot, started or not. Accepts one that was never enqueued. */
void throttle_slot_close(ThrottleSlot *slot, bool denied);

/* Every slot must be closed first. */
void throttles_free(Throttle **table);
