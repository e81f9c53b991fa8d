/* Count the org's healthy parked workers that are compatible with a floor's profile, expired or
 * not. Retire the expired ones, longest idle first, only while that count is above the floor. Other
 * profiles and old versions are never protected. */
#include "policy/floor.h"

#include "policy/floor_max_idle.h"
#include "policy/match.h"

Millis floor_expiry(const Worker *worker) {
    Millis ttl = worker->lifecycle.ttl;
    Millis expiry = worker->lifecycle.since + (ttl == TTL_INHERITED ? worker->org->ttl : ttl);
    return worker->lifecycle.state == WORKER_HOT_IDLE
               ? millis_max(expiry, worker->lifecycle.deadline)
               : expiry;
}

static struct FloorMargin *find_margin(FloorTally *tally, Profile profile) {
    for (size_t i = 0; i < tally->count; i++)
        if (profile_equal(tally->margins[i].profile, profile))
            return &tally->margins[i];
    return NULL;
}

/* Of two floors for one profile, the higher holds. */
static void add_floor(FloorTally *tally, Profile profile, int64_t workers) {
    struct FloorMargin *margin = find_margin(tally, profile);
    if (!margin && workers > 0)
        tally->margins[tally->count++] = (struct FloorMargin){profile, -workers};
    else if (margin && -workers < margin->surplus)
        margin->surplus = -workers;
}

FloorTally floor_tally(const Org *org, Millis now) {
    FloorTally tally = {.org = org, .now = now};
    if (now >= floor_lapses_at(org))
        return tally;
    add_floor(&tally, org->profile, org->spec.floor);
    add_floor(&tally, org->profile,
              org->spec.prewarm); /* else prewarm would restart them at each TTL */
    for (size_t i = 0; i < org->spec.profile_floor_count; i++) {
        const ProfileFloor *floor = &org->spec.profile_floors[i];
        add_floor(&tally, floor->profile, floor->workers);
    }
    return tally;
}

static struct FloorMargin *margin_of(FloorTally *tally, const Worker *worker) {
    struct FloorMargin *margin = find_margin(tally, worker->profile);
    return margin && match_is_current(worker) ? margin : NULL;
}

bool floor_count(FloorTally *tally, const Worker *worker) {
    struct FloorMargin *margin = margin_of(tally, worker);
    if (!margin || !match_is_reusable(worker, worker->profile, tally->now))
        return false;
    return ++margin->surplus <= 0;
}

bool floor_spares(FloorTally *tally, const Worker *worker) {
    struct FloorMargin *margin = margin_of(tally, worker);
    if (!margin)
        return false;
    /* An unready worker was not counted, so retiring it would not bring the count down. It stays,
     * since it may recover. */
    if (margin->surplus <= 0 || !match_is_reusable(worker, worker->profile, tally->now))
        return true;
    margin->surplus--;
    return false;
}

int64_t floor_for(const Org *org, Profile profile, Millis now) {
    FloorTally tally = floor_tally(org, now);
    const struct FloorMargin *margin = find_margin(&tally, profile);
    return margin ? -margin->surplus : 0;
}

int64_t floor_total(const Org *org, Millis now) {
    const FloorTally tally = floor_tally(org, now);
    int64_t total = 0;
    for (size_t i = 0; i < tally.count; i++)
        total -= tally.margins[i].surplus;
    return total < org->spec.max_hot_idle.workers ? total : org->spec.max_hot_idle.workers;
}

int64_t floor_pinned(const Org *org) {
    int64_t pinned = 0;
    WORKERS_FOREACH(worker, org, WORKER_HOT_IDLE)
        pinned += !worker->lifecycle.evictable;
    return pinned;
}

bool floor_is_keeping(const Worker *worker, Millis now) {
    return now >= floor_expiry(worker) && match_is_reusable(worker, worker->profile, now) &&
           floor_for(worker->org, worker->profile, now) > 0;
}
