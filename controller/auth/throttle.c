#include "auth/throttle.h"

#include "base/collections.h"
#include "base/text.h"

/* Credit is counted in the milliseconds that it takes to refill. */
enum {
    DENIAL_COST = 50, /* 20 a second */
    OTHER_COST = 2,   /* 500 a second */
    FULL_CREDIT = 100 * DENIAL_COST,
    MAX_IN_FLIGHT = 8 /* half of the reviews in flight: known callers need the rest */
};

struct Throttle {
    UT_hash_handle hh;
    Throttle **table;
    char *source;
    Millis full_at; /* when the credit will be whole again */
    bool last_denied;
    unsigned in_flight;
    ThrottleSlot *waiting;
    Timer *timer;
};

static Millis debt_of(const Throttle *throttle) {
    return millis_max(throttle->full_at - clock_steady(), 0);
}

/* The time until there is credit for one more review. Reviews in flight count as denials. */
static Millis wait_for_credit(const Throttle *throttle) {
    return debt_of(throttle) + (Millis)(throttle->in_flight + 1) * DENIAL_COST - FULL_CREDIT;
}

static bool is_exhausted(const Throttle *throttle) {
    return throttle && throttle->last_denied && wait_for_credit(throttle) > 0;
}

static void throttle_free(Throttle *throttle) {
    HASH_DEL(*throttle->table, throttle);
    timer_free(throttle->timer);
    free(throttle->source);
    free(throttle);
}

static void advance(void *context) {
    Throttle *throttle = context;
    while (throttle->waiting && throttle->in_flight < MAX_IN_FLIGHT) {
        if (wait_for_credit(throttle) > 0) {
            timer_start(throttle->timer, wait_for_credit(throttle));
            return;
        }
        ThrottleSlot *slot = throttle->waiting;
        DL_DELETE(throttle->waiting, slot);
        slot->started = true;
        throttle->in_flight++;
        slot->start(slot->context);
    }
    if (throttle->in_flight > 0)
        return;
    if (debt_of(throttle) > 0)
        timer_start(throttle->timer, debt_of(throttle));
    else
        throttle_free(throttle);
}

static Throttle *throttle_find(Throttle *table, const char *source) {
    Throttle *throttle;
    HASH_FIND_STR(table, source, throttle);
    return throttle;
}

bool throttle_exhausted(Throttle *table, const char *source) {
    return is_exhausted(throttle_find(table, source));
}

void throttle_enqueue(Throttle **table, const char *source, ThrottleSlot *slot) {
    Throttle *throttle = throttle_find(*table, source);
    if (!throttle) {
        throttle = NEW(Throttle, .table = table, .source = text_copy(source));
        throttle->timer = timer_new(advance, throttle);
        HASH_ADD_STR(*table, source, throttle);
    }
    slot->throttle = throttle;
    DL_APPEND(throttle->waiting, slot);
    advance(throttle);
}

bool throttle_slot_is_starved(const ThrottleSlot *slot) {
    return !slot->started && is_exhausted(slot->throttle);
}

void throttle_slot_close(ThrottleSlot *slot, bool denied) {
    Throttle *throttle = TAKE(slot->throttle);
    if (!throttle)
        return;
    if (slot->started) {
        throttle->in_flight--;
        throttle->last_denied = denied;
        throttle->full_at =
            clock_steady() + debt_of(throttle) + (denied ? DENIAL_COST : OTHER_COST);
    } else {
        DL_DELETE(throttle->waiting, slot);
    }
    timer_start(throttle->timer, 0);
}

void throttles_free(Throttle **table) {
    Throttle *throttle, *next;
    HASH_ITER(hh, *table, throttle, next)
        throttle_free(throttle);
}
