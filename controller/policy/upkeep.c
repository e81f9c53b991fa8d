#include "policy/upkeep.h"

/* A node that rejects each placeholder at once must not be sent the next at once. */
#define SHORTEST_LIFE (10 * SECOND)

/* A pool that is being deleted still has sessions to protect, but starts no more workers. */
static int64_t count_wanted(const Pool *pool, FixtureKind kind) {
    if (kind == FIXTURE_BUDGET)
        return pool->spec.protect_sessions;
    return pool->meta.deleting || pool->spec.problem ? 0 : pool->spec.headroom.slots;
}

static bool has_ended(Upkeep *upkeep, const Fixture *fixture, Millis now) {
    if (!fixture->vitals.exited)
        return false;
    Millis due = fixture->created + SHORTEST_LIFE;
    if (now < due)
        upkeep->review_at = millis_min(upkeep->review_at, due);
    return now >= due;
}

Upkeep upkeep_plan(const Pool *pool, FixtureKind kind, const Fixture *fixtures, Millis now) {
    Upkeep upkeep = {.wanted = count_wanted(pool, kind), .vacant = -1, .review_at = NEVER};
    if (!upkeep.wanted && !fixtures)
        return upkeep;

    const Version digest = upkeep.wanted ? fixture_digest(pool, kind) : (Version){""};
    AUTO(free) bool *taken = memory_zeroed((size_t)upkeep.wanted, sizeof *taken);
    for (const Fixture *fixture = fixtures; fixture; fixture = fixture->next) {
        bool owned = text_equal(fixture->owner.text, pool->meta.uid.text);
        bool in_slot = fixture->slot >= 0 && fixture->slot < upkeep.wanted;
        if (in_slot)
            taken[fixture->slot] = true;
        /* One that an earlier pool of this name left behind goes only if it is in the way. */
        if (fixture->vitals.terminating || (!owned && !in_slot))
            continue;
        if (!owned || !in_slot || !text_equal(fixture->digest.text, digest.text) ||
            has_ended(&upkeep, fixture, now))
            upkeep.unwanted = fixture;
        else if (fixture->vitals.ready && !fixture->vitals.exited)
            upkeep.ready++;
        else
            upkeep.unready = fixture;
    }
    for (int64_t slot = upkeep.wanted; slot-- > 0 && !pool->meta.deleting;)
        if (!taken[slot])
            upkeep.vacant = slot;
    return upkeep;
}
