#include "fleet/revision_bump.h"

#include <criterion/criterion.h>

#define BILLION UINT64_C(1000000000)

static const Millis NOW = 20000 * 24 * HOUR;

static bool is_bump(uint64_t from, uint64_t growth, Millis age) {
    const Worker worker = {.revision = from, .lifecycle.since = NOW - age};
    return revision_was_bumped_since(&worker, from + growth, NOW);
}

Test(revision_bump, of_a_billion_shows_for_a_day) {
    cr_assert(is_bump(5000, BILLION, 0));
    cr_assert(is_bump(7 * BILLION, BILLION, 24 * HOUR));
}

Test(revision_bump, is_not_what_a_very_busy_cluster_writes) {
    static const Millis AGES[] = {SECOND, MINUTE, HOUR, 365 * 24 * HOUR};
    for (size_t i = 0; i < COUNT_OF(AGES); i++)
        cr_assert_not(is_bump(5000, (uint64_t)(AGES[i] / SECOND) * 9000, AGES[i]));
}

Test(revision_bump, is_not_seen_in_a_wrong_clock_a_missing_time_or_a_pod_that_is_being_created) {
    cr_assert_not(is_bump(5000, 50000, -HOUR));
    cr_assert_not(is_bump(5000, BILLION, NOW));
    cr_assert_not(is_bump(0, BILLION, 0));
}

Test(revision_bump, is_not_seen_in_a_store_whose_revisions_are_times) {
    cr_assert_not(is_bump((uint64_t)NOW * 1000, (uint64_t)HOUR * 1000, HOUR));
}
