#include "support/harness.h"

SUITE(spawn_delay);

static Server *start_with_delay(const char *delay) {
    pool_create_hookless(IMAGE_EMPTY,
                         str("{'spawnDelay': '%s', 'maxWorkers': 20, " ANY_OVERRIDES "}", delay));
    org_create("acme", NULL);
    return servers_start();
}

/* The delay is long, so that however loaded the machine is, the last chart's turn comes in time. */
Test(spawn_delay, lets_twelve_short_charts_share_one_worker) {
    Server *shim = start_with_delay("1m");
    const Session *parked = park(shim, "acme", 1, NULL);
    Call *charts[12];
    for (size_t i = 0; i < COUNT_OF(charts); i++)
        charts[i] = shim_post(shim, "acme", "sessions", NULL);

    Millis began = clock_steady();
    for (size_t i = 0, left = COUNT_OF(charts); left; i = (i + 1) % COUNT_OF(charts)) {
        cr_assert_lt(clock_steady() - began, PATIENCE);
        wait_turn();
        if (!charts[i] || !charts[i]->done)
            continue;
        Session session = session_of(TAKE(charts[i]), "acme");
        ASSERT_TEXT(session.uid, parked->uid);
        wait_for(50);
        release(shim, session);
        left--;
    }
    ASSERT_COUNT(worker_count(NULL, NULL), 1);
}

Test(spawn_delay, starts_a_pod_once_it_has_passed) {
    Server *shim = start_with_delay("700ms");
    acquire(shim, "acme", NULL);
    Millis began = clock_steady();
    ASSERT_TEXT(acquire(shim, "acme", NULL).source, "cold");
    cr_assert_geq(clock_steady() - began, 700);
}

Test(spawn_delay, holds_nobody_up_whom_no_busy_worker_could_serve) {
    Server *shim = start_with_delay("1h");
    org_create("globex", NULL);
    ASSERT_TEXT(acquire(shim, "acme", NULL).source, "cold");
    ASSERT_TEXT(acquire(shim, "globex", NULL).source, "cold");
    ASSERT_TEXT(acquire(shim, "acme", "{'cpu': '2'}").source, "cold");
    org_edit("acme", "{'image': '" IMAGE_EMPTY ":2'}");
    ASSERT_TEXT(acquire(shim, "acme", NULL).source, "cold");
}

Test(spawn_delay, ends_early_if_the_busy_worker_is_discarded) {
    Server *shim = start_with_delay("1h");
    Session busy = acquire(shim, "acme", NULL);
    Call *waiting = shim_post(shim, "acme", "sessions", NULL);
    EVENTUALLY(metric_of(servers_first(), "hotpool_deferred_requests", "") > 0);
    ASSERT_STATUS(try_discard(shim, busy), 204);
    ASSERT_TEXT(session_of(waiting, "acme").source, "cold");
}
