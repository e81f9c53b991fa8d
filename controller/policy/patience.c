#include "policy/patience.h"

#include "base/memory.h"

enum {
    ENOUGH_TO_JUDGE = 3
};

#define SHORTEST_MEMORY (10 * SECOND)

static size_t samples(const HangUps *hang_ups) {
    return hang_ups->count < COUNT_OF(hang_ups->waits) ? hang_ups->count
                                                       : COUNT_OF(hang_ups->waits);
}

/* The margins cover the time for a claim and for the grant's way. A caller who has outlasted all
 * who left is a patient one, and has its place at the front again. */
static RiskyWaits span_of(const HangUps *hang_ups) {
    RiskyWaits span = {NEVER, 0};
    for (size_t i = 0; i < samples(hang_ups); i++) {
        span.from = millis_min(span.from, hang_ups->waits[i] / 2);
        span.until = millis_max(span.until, hang_ups->waits[i] * 3 / 2);
    }
    return span;
}

static bool are_recent(const HangUps *hang_ups, Millis now) {
    return now - hang_ups->last_at < millis_max(SHORTEST_MEMORY, span_of(hang_ups).until);
}

void hang_ups_note(HangUps *hang_ups, Millis waited, Millis now) {
    if (!are_recent(hang_ups, now))
        hang_ups->count = 0;
    hang_ups->waits[hang_ups->count++ % COUNT_OF(hang_ups->waits)] = waited;
    hang_ups->last_at = now;
}

RiskyWaits hang_ups_risky_waits(const HangUps *hang_ups, Millis now) {
    bool known = hang_ups->count >= ENOUGH_TO_JUDGE && are_recent(hang_ups, now);
    return known ? span_of(hang_ups) : (RiskyWaits){NEVER, 0};
}
