/* A pool's disruption budget and placeholders. */
#include "policy/upkeep.h"
#include "scene.h"

#define HEADROOM(slots) \
    "'headroom': {'slots': " #slots ", 'priorityClassName': 'low', 'image': 'pause'}"

SCENE_SUITE(upkeep);

static Fixture sound(FixtureKind kind, int64_t slot) {
    return (Fixture){.kind = kind,
                     .slot = slot,
                     .owner = scene.pool->meta.uid,
                     .created = scene.at.now,
                     .digest = fixture_digest(scene.pool, kind),
                     .vitals.ready = true};
}

static Upkeep plan_for(FixtureKind kind, const Fixture *fixtures) {
    return upkeep_plan(scene.pool, kind, fixtures, scene.at.now);
}

Test(upkeep, wants_nothing_unless_asked) {
    ASSERT_COUNT(plan_for(FIXTURE_BUDGET, NULL).vacant, -1);
    ASSERT_COUNT(plan_for(FIXTURE_PLACEHOLDER, NULL).vacant, -1);
}

Test(upkeep, keeps_the_budget_while_a_deleted_pool_drains_but_no_placeholder) {
    scene_pool("'protectSessions': true, " HEADROOM(1));
    const Fixture budget = sound(FIXTURE_BUDGET, 0), placeholder = sound(FIXTURE_PLACEHOLDER, 0);
    scene.pool->meta.deleting = true;
    cr_assert_null(plan_for(FIXTURE_BUDGET, &budget).unwanted);
    cr_assert(plan_for(FIXTURE_PLACEHOLDER, &placeholder).unwanted == &placeholder);
}

Test(upkeep, replaces_a_placeholder_when_the_profile_changes) {
    scene_pool(HEADROOM(1));
    const Fixture placeholder = sound(FIXTURE_PLACEHOLDER, 0);
    ASSERT_COUNT(plan_for(FIXTURE_PLACEHOLDER, &placeholder).ready, 1);
    scene_pool("'defaultProfile': {'cpu': 2, 'memory': '1Gi'}, " HEADROOM(1));
    cr_assert(plan_for(FIXTURE_PLACEHOLDER, &placeholder).unwanted == &placeholder);
}

Test(upkeep, does_not_replace_a_placeholder_that_died_at_birth_right_away) {
    scene_pool(HEADROOM(1));
    Fixture placeholder = sound(FIXTURE_PLACEHOLDER, 0);
    placeholder.vitals.exited = true;
    const Upkeep early = plan_for(FIXTURE_PLACEHOLDER, &placeholder);
    cr_assert(!early.unwanted && early.vacant < 0);
    scene.at.now = early.review_at;
    cr_assert(plan_for(FIXTURE_PLACEHOLDER, &placeholder).unwanted == &placeholder);
}

/* Each bit of `present` is a slot that has a placeholder, and each of `stale` an outdated one. */
static void check_convergence(unsigned present, unsigned stale) {
    enum {
        SLOTS = 5,
        WANTED = 3
    };
    Fixture slots[SLOTS];
    for (int steps = 0;; steps++) {
        cr_assert_leq(steps, 2 * SLOTS);
        Fixture *list = NULL;
        for (int slot = 0; slot < SLOTS; slot++) {
            slots[slot] = sound(FIXTURE_PLACEHOLDER, slot);
            if (stale >> slot & 1)
                slots[slot].digest = (Version){"old"};
            if (present >> slot & 1)
                DL_APPEND(list, &slots[slot]);
        }
        const Upkeep upkeep = plan_for(FIXTURE_PLACEHOLDER, list);
        if (!upkeep.unwanted && upkeep.vacant < 0)
            break;
        unsigned bit = 1U << (upkeep.unwanted ? upkeep.unwanted->slot : upkeep.vacant);
        present ^= bit;
        stale &= ~bit;
    }
    ASSERT_COUNT(present, (1U << WANTED) - 1);
    ASSERT_COUNT(present & stale, 0);
}

Test(upkeep, reaches_exactly_the_wanted_placeholders_from_any_start) {
    scene_pool(HEADROOM(3));
    for (unsigned present = 0; present < 32; present++)
        for (unsigned stale = 0; stale < 32; stale += 3)
            check_convergence(present, stale);
}
