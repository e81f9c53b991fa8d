/* profileFloors, maxHotIdle, floorMaxIdle, maxWorkerAge and pinFloorWorkers. */
#include "support/harness.h"

SUITE(retention);

#define EXPIRING "'defaultTTL': '0s'"

static Server *start(const char *pool, const char *org) {
    pool_create_hookless(IMAGE_EMPTY,
                         str("{" ANY_OVERRIDES "%s%s}", pool ? ", " : "", text_or(pool, "")));
    org_create("acme", org);
    return servers_start();
}

static bool retired_as(const char *reason) {
    double count = 0;
    for (const Server *server = servers_first(); server; server = server->next)
        count += metric_of(server, "hotpool_transitions_total", str("reason=\"%s\"", reason));
    return count > 0;
}

static bool is_pinned(Session session) {
    return text_equal(worker_annotation(session.worker, "karpenter.sh/do-not-disrupt"), "true") &&
           text_equal(
               worker_annotation(session.worker, "cluster-autoscaler.kubernetes.io/safe-to-evict"),
               "false");
}

Test(retention, a_profile_floor_keeps_the_newest_of_its_profile_only) {
    Server *shim = start(
        EXPIRING, "{'profileFloors': [{'cpu': '2000m', 'memory': '4096Mi', 'minHotIdle': 1}]}");
    const char *large = "{'cpu': '2', 'memory': '4Gi'}";
    const Session *parked = park(shim, "acme", 2, large);
    park(shim, "acme", 1, NULL);
    park(shim, "acme", 1, "{'cpu': '2'}");
    EVENTUALLY(worker_count(NULL, NULL) == 1 && status_count(ORGS, "acme", "floorProtected") == 1);
    ASSERT_TEXT(acquire(shim, "acme", large).uid, parked[1].uid);
    CONSISTENTLY(500, worker_count(NULL, NULL) == 1);
}

Test(retention, the_ceiling_takes_the_longest_idle_despite_ttl_and_floor) {
    Server *shim = start(NULL, "{'defaultWorkerMinHotIdle': 4, 'maxHotIdle': {'workers': 3}}");
    Session busy = acquire(shim, "acme", NULL);
    const Session *parked = park(shim, "acme", 4, NULL);
    const char *const lower[] = {"{'maxHotIdle': {'cpu': '2500m'}}",
                                 "{'maxHotIdle': {'memory': '1Gi'}}",
                                 "{'maxHotIdle': {'workers': 0}}", "{}"};
    for (size_t i = 0; i < COUNT_OF(lower); i++) {
        EVENTUALLY(worker_gone(parked[i]));
        ASSERT_COUNT(worker_count("acme", "hot_idle"), 3 - i);
        org_edit("acme", lower[i]);
    }
    cr_assert(retired_as("over_ceiling"));
    ASSERT_STATUS(try_renew(shim, busy), 200);
}

Test(retention, floors_that_the_ceiling_cuts_do_not_exceed_the_pools_capacity) {
    start(NULL, "{'defaultWorkerMinHotIdle': 20}");
    EVENTUALLY(condition(POOLS, POOL, "FloorsExceedCapacity", "True"));
    org_edit("acme", "{'maxHotIdle': {'workers': 2}}");
    EVENTUALLY(condition(POOLS, POOL, "FloorsExceedCapacity", "False"));
}

Test(retention, floors_lapse_after_the_last_session_and_return_with_the_next) {
    Server *shim = start(EXPIRING, "{'defaultWorkerMinHotIdle': 1, 'floorMaxIdle': '1s'}");
    for (int round = 0; round < 2; round++) {
        Session busy = acquire(shim, "acme", NULL);
        const Session *parked = park(shim, "acme", 1, NULL);
        EVENTUALLY(condition(ORGS, "acme", "FloorsLapsed", "False"));
        CONSISTENTLY(1500, !worker_gone(*parked));

        release(shim, busy);
        EVENTUALLY(condition(ORGS, "acme", "FloorsLapsed", "True") && !worker_count(NULL, NULL));
        ASSERT_COUNT(metric_of(servers_first(), "hotpool_floors_lapsed", "acme"), 1);
    }
}

Test(retention, a_restart_does_not_revive_lapsed_floors) {
    pool_create_hookless(IMAGE_EMPTY, NULL);
    org_create("acme", "{'prewarm': 1, 'floorMaxIdle': '72h'}");
    const Timestamp long_ago = timestamp_format(clock_wall() - 73 * HOUR);
    api_patch(ORGS, "acme/status", str("{'status': {'lastActiveAt': '%s'}}", long_ago.text));
    controller_start(NULL);
    EVENTUALLY(condition(ORGS, "acme", "FloorsLapsed", "True"));
    ASSERT_TEXT(status_text(ORGS, "acme", "lastActiveAt"), long_ago.text);
    ASSERT_COUNT(worker_count(NULL, NULL), 0);

    org_edit("acme", "{'floorMaxIdle': null}");
    worker_await("acme", "hot_idle");
    cr_assert(!status_text(ORGS, "acme", "lastActiveAt"));
}

Test(retention, a_session_that_changes_only_last_active_at_causes_no_status_write) {
    Server *shim = start(NULL, "{'floorMaxIdle': '72h'}");
    Session first = acquire(shim, "acme", NULL);
    EVENTUALLY(status_count(ORGS, "acme", "hot") == 1);
    release(shim, first);
    EVENTUALLY(status_count(ORGS, "acme", "hotIdle") == 1);
    const char *written = status_text(ORGS, "acme", "lastActiveAt");
    cr_assert(written);

    /* Paused, so that the controller sees the whole session at once and the counts never differ. */
    server_pause(servers_first());
    release(shim, acquire(shim, "acme", NULL));
    server_resume(servers_first());
    CONSISTENTLY(2 * SECOND, text_equal(status_text(ORGS, "acme", "lastActiveAt"), written));
}

Test(retention, an_old_worker_goes_once_it_is_parked_floor_or_not) {
    Server *shim = start(NULL, "{'defaultWorkerMinHotIdle': 2}");
    Session busy = acquire(shim, "acme", NULL);
    const Session *parked = park(shim, "acme", 1, NULL);
    pool_edit("{'maxWorkerAge': '3s'}");
    EVENTUALLY(worker_gone(*parked));
    cr_assert(retired_as("too_old"));

    ASSERT_STATUS(try_renew(shim, busy), 200);
    release(shim, busy);
    cr_assert(!worker_is(busy.worker, "hot_idle"));
    EVENTUALLY(worker_gone(busy));
}

Test(retention, only_the_workers_that_a_floor_counts_on_are_pinned) {
    Server *shim = start("'pinFloorWorkers': true", "{'defaultWorkerMinHotIdle': 1}");
    const Session *parked = park(shim, "acme", 2, NULL);
    EVENTUALLY(is_pinned(parked[1]) && !is_pinned(parked[0]));
    EVENTUALLY(status_count(ORGS, "acme", "pinned") == 1 &&
               status_count(POOLS, POOL, "pinned") == 1);
    EVENTUALLY(metric_of(servers_first(), "hotpool_pinned_workers", "acme") > 0);

    ASSERT_TEXT(acquire(shim, "acme", NULL).uid, parked[1].uid);
    EVENTUALLY(is_pinned(parked[0]));
    pool_edit("{'pinFloorWorkers': null}");
    EVENTUALLY(!is_pinned(parked[0]));
    cr_assert(is_pinned(parked[1]));
    ASSERT_COUNT(status_count(POOLS, POOL, "pinned"), -1);
}

Test(retention, a_pin_leaves_the_idle_clock_alone_and_ends_when_the_floor_lapses) {
    Server *shim = start(NULL, "{'defaultWorkerMinHotIdle': 1}");
    const Session *parked = park(shim, "acme", 1, NULL);
    const char *since = worker_annotation(parked->worker, "hotpool.dev/since");
    pool_edit("{'pinFloorWorkers': true}");
    EVENTUALLY(is_pinned(*parked));
    org_edit("acme", "{'floorMaxIdle': '1s'}");
    EVENTUALLY(!is_pinned(*parked));
    ASSERT_TEXT(worker_annotation(parked->worker, "hotpool.dev/since"), since);
}
