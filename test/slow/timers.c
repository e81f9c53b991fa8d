#include "support/harness.h"

SUITE(timers);

Test(timers, a_lapsed_lease_retires_the_worker_but_not_in_a_new_leaders_first_30_s) {
    pool_create_hookless(IMAGE_EMPTY, "{'sessionLease': '5s'}");
    org_create("acme", "{'defaultWorkerMinHotIdle': 2}");
    Millis began = clock_steady();
    Server *shim = servers_start();
    Session lapsed = acquire(shim, "acme", NULL);
    Session held = session_of(shim_stream(shim, "acme", "sessions", "{'hold': true}"), "acme");

    EVENTUALLY_WITHIN(2 * PATIENCE, worker_gone(lapsed));
    cr_assert_geq(clock_steady() - began, 30 * SECOND);
    cr_assert_geq(try_renew(shim, lapsed)->status, 400);
    CONSISTENTLY(2 * SECOND, worker_is(held.worker, "hot"));
}

Test(timers, a_worker_unready_for_30_s_is_retired_only_if_it_is_parked) {
    pool_create_hookless(IMAGE_EMPTY, NULL);
    org_create("acme", "{'defaultWorkerMinHotIdle': 1}");
    Server *shim = servers_start();
    Session busy = acquire(shim, "acme", NULL);
    const Session *parked = park(shim, "acme", 1, NULL);

    Millis began = clock_steady();
    worker_set_ready(busy.worker, false);
    worker_set_ready(parked->worker, false);
    EVENTUALLY_WITHIN(2 * PATIENCE, worker_gone(*parked));
    cr_assert_geq(clock_steady() - began, 29 * SECOND, "a condition's time is in whole seconds");
    CONSISTENTLY(2 * SECOND, worker_is(busy.worker, "hot"));
}

Test(timers, a_release_whose_shim_died_during_the_reset_retires_the_worker) {
    Hooks *hooks = pool_create_hooked(NULL);
    hooks->reset.status = HOOK_HANGS;
    org_create("acme", NULL);
    Server *shim = servers_start();
    Session session = acquire(shim, "acme", NULL);
    start_release(shim, session);
    EVENTUALLY(json_count(hooks->reset.calls) == 1);
    server_kill(shim);
    EVENTUALLY_WITHIN(2 * PATIENCE, worker_gone(session));
}

Test(timers, a_quiet_stream_gets_comments) {
    pool_create_hookless(IMAGE_MANUAL, NULL);
    org_create("acme", NULL);
    const Call *call = shim_stream(servers_start(), "acme", "ready", NULL);
    EVENTUALLY(occurrences(call->text, "\n:") >= 2);
    cr_assert(!call->done);
}

Test(timers, a_session_outlives_both_servers_being_killed) {
    pool_create(NULL);
    org_create("acme", NULL);
    Server *shim = servers_start();
    Session held = acquire(shim, "acme", NULL);
    server_restart(servers_first());
    server_restart(shim);
    cr_assert_str_neq(acquire(shim, "acme", NULL).worker, held.worker);
    ASSERT_STATUS(try_renew(shim, held), 200);
    ASSERT_TEXT(query_value(held, "select 1"), "1");
}
