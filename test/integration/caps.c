#include "support/harness.h"

SUITE(caps);

static Server *start_with_caps(int pool, const char *org) {
    pool_create_hookless(IMAGE_EMPTY, str("{'maxWorkers': %d, " ANY_OVERRIDES "}", pool));
    org_create("acme", str("{'maxWorkers': %s}", org));
    org_create("globex", NULL);
    return servers_start();
}

static void assert_refused(Call *call, int status, const char *code) {
    ASSERT_PROBLEM(call, status, code);
    cr_assert_gt(strtol(text_or(call_header(call, "Retry-After"), ""), NULL, 10), 0);
}

Test(caps, the_orgs_cap_refuses_that_org_alone) {
    Server *shim = start_with_caps(10, "2");
    acquire(shim, "acme", NULL);
    acquire(shim, "acme", "{'cpu': '2'}");
    assert_refused(shim_post(shim, "acme", "sessions", NULL), 429, "org_cap_reached");
    acquire(shim, "globex", NULL);
}

Test(caps, an_orgs_cap_of_zero_allows_nothing) {
    Server *shim = start_with_caps(10, "0");
    assert_refused(shim_post(shim, "acme", "sessions", NULL), 429, "org_cap_reached");
    assert_refused(shim_post(shim, "acme", "ready", NULL), 429, "org_cap_reached");
    ASSERT_COUNT(worker_count(NULL, NULL), 0);
}

Test(caps, the_orgs_cap_leaves_out_parked_workers_of_other_profiles) {
    Server *shim = start_with_caps(10, "1");
    const Session *parked = park(shim, "acme", 1, "{'cpu': '2'}");
    ASSERT_TEXT(acquire(shim, "acme", NULL).source, "cold");

    assert_refused(shim_post(shim, "acme", "sessions", "{'cpu': '2'}"), 429, "org_cap_reached");
    cr_assert(worker_is(parked->worker, "hot_idle"));
}

Test(caps, a_full_pool_evicts_nothing) {
    Server *shim = start_with_caps(2, "null");
    park(shim, "acme", 2, NULL);
    assert_refused(shim_post(shim, "globex", "sessions", NULL), 503, "capacity_exhausted");
    assert_refused(shim_post(shim, "globex", "ready", NULL), 503, "capacity_exhausted");
    assert_refused(shim_post(shim, "acme", "sessions", "{'cpu': '2'}"), 503, "capacity_exhausted");
    ASSERT_COUNT(worker_count("acme", "hot_idle"), 2);
    ASSERT_TEXT(acquire(shim, "acme", NULL).source, "hot_idle");
}

Test(caps, a_terminating_pod_counts_for_the_pool_but_not_for_its_org) {
    Server *shim = start_with_caps(2, "1");
    Session first = acquire(shim, "acme", NULL);
    worker_linger(first.worker, true);
    ASSERT_STATUS(try_discard(shim, first), 204);
    acquire(shim, "acme", NULL);
    assert_refused(shim_post(shim, "globex", "sessions", NULL), 503, "capacity_exhausted");

    Call *queued = shim_post(shim, "globex", "sessions", "{'queue': true}");
    worker_linger(first.worker, false);
    session_of(queued, "globex");
}

Test(caps, a_rush_over_two_shims_gets_exactly_the_cap) {
    Server *first = start_with_caps(5, "3");
    Server *shims[] = {first, shim_start(NULL)};
    const struct {
        const char *org;
        int refusal, granted;
    } rounds[] = {{"acme", 429, 3}, {"globex", 503, 2}};

    for (size_t round = 0; round < COUNT_OF(rounds); round++) {
        Call *calls[30];
        int granted = 0;
        for (size_t i = 0; i < COUNT_OF(calls); i++)
            calls[i] = shim_post(shims[i % 2], rounds[round].org, "sessions", NULL);
        for (size_t i = 0; i < COUNT_OF(calls); i++)
            if (call_wait(calls[i])->status == 201)
                granted++;
            else
                ASSERT_STATUS(calls[i], rounds[round].refusal);
        ASSERT_COUNT(granted, rounds[round].granted);
    }
    ASSERT_COUNT(worker_count(NULL, NULL), 5);
}

Test(caps, lowering_one_kills_nothing) {
    Server *shim = start_with_caps(10, "10");
    Session busy = acquire(shim, "acme", NULL);
    park(shim, "acme", 2, NULL);
    org_edit("acme", "{'maxWorkers': 1}");
    pool_edit("{'maxWorkers': 1}");
    CONSISTENTLY(SECOND, worker_count("acme", "hot_idle") == 2);
    ASSERT_STATUS(try_renew(shim, busy), 200);
    assert_refused(shim_post(shim, "acme", "sessions", NULL), 429, "org_cap_reached");
    assert_refused(shim_post(shim, "globex", "sessions", NULL), 503, "capacity_exhausted");
}

Test(caps, an_org_cannot_park_the_pool_full_with_odd_profiles) {
    Server *shim = start_with_caps(10, "2");
    park(shim, "acme", 1, "{'cpu': '2'}");
    park(shim, "acme", 1, "{'cpu': '3'}");
    const Session *surplus = park(shim, "acme", 1, "{'cpu': '4'}");
    EVENTUALLY(worker_gone(*surplus));

    park(shim, "acme", 1, NULL);
    ASSERT_COUNT(worker_count("acme", "hot_idle"), 3);
}

Test(caps, are_usable_again_after_every_pod_has_failed) {
    pool_create("{'maxWorkers': 3}");
    org_create("acme", "{'maxWorkers': 3}");
    Server *shim = servers_start();
    Session busy = acquire(shim, "acme", NULL);
    const Session *parked = park(shim, "acme", 2, NULL);
    worker_kill(busy.worker);
    worker_kill(parked[0].worker);
    worker_kill(parked[1].worker);

    EVENTUALLY(worker_count(NULL, NULL) == 0 && org_is(shim, "acme", "STOPPED"));
    for (int i = 0; i < 3; i++)
        ASSERT_TEXT(query_value(acquire(shim, "acme", NULL), "select 1"), "1");
}
