#include "policy/claim_choice.h"

#include "policy/caps.h"
#include "policy/match.h"

enum {
    WIDEST_SPREAD = 512
};

static uint32_t spread_of(const Contention *contention, Millis now) {
    return contention->spread >> millis_clamp((now - contention->lost_at) / SECOND, 0, 31);
}

void contention_note_lost_race(Contention *contention, uint32_t ring_origin, Millis now) {
    Millis doubled = 2 * (Millis)spread_of(contention, now);
    *contention = (Contention){(uint32_t)millis_clamp(doubled, 1, WIDEST_SPREAD), ring_origin, now};
}

static uint32_t distance_on_ring(const Contention *contention, const Worker *worker) {
    return (uint32_t)strtoul(worker->uid.text, NULL, 16) - contention->ring_origin;
}

/* The choice is never wider than the org's room. Replicas that race for its last places then meet
 * on the same pods, where the API server lets only one of them win. */
Worker *claim_choice(const Org *org, Profile profile, const Contention *contention, Millis now) {
    Worker *best = match_next_parked(org, NULL, profile, now), *worker = best;
    int64_t width = millis_min(spread_of(contention, now), caps_reuse_room(org));
    for (; worker && width > 1; width--) {
        worker = match_next_parked(org, worker, profile, now);
        if (!worker || (worker->cordon && !best->cordon))
            break;
        if (distance_on_ring(contention, worker) < distance_on_ring(contention, best))
            best = worker;
    }
    return best;
}
