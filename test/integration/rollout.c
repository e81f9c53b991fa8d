#include "support/harness.h"

SUITE(rollout);

static Server *start_with_reaper(const char *interval) {
    pool_create_hookless(IMAGE_EMPTY ":1", str("{'versionReapInterval': '%s'}", interval));
    org_create("acme", "{'defaultWorkerMinHotIdle': 1}");
    return servers_start();
}

static const char *version(void) {
    return status_text(ORGS, "acme", "version");
}

Test(rollout, a_new_image_serves_at_once_while_busy_workers_finish) {
    Server *shim = start_with_reaper("100ms");
    Session busy = acquire(shim, "acme", NULL);
    const Session *parked = park(shim, "acme", 1, NULL);

    org_edit("acme", "{'image': '" IMAGE_EMPTY ":2'}");
    Session fresh = acquire(shim, "acme", NULL);
    ASSERT_CONTAINS(json_text(JSON_AT(api_get(PODS, fresh.worker), "spec")), "empty:2");
    EVENTUALLY(worker_gone(*parked));
    CONSISTENTLY(500, worker_is(busy.worker, "hot"));

    release(shim, busy);
    EVENTUALLY(worker_gone(busy));
    cr_assert(worker_is(fresh.worker, "hot"));
}

Test(rollout, the_pool_retires_one_outdated_worker_per_interval) {
    Server *shim = start_with_reaper("1h");
    org_create("globex", NULL);
    park(shim, "acme", 2, NULL);
    park(shim, "globex", 2, NULL);

    Millis edited = clock_steady();
    pool_edit("{'versionReapInterval': '700ms', 'template': {'metadata': {'labels': {'v': '2'}}}}");
    EVENTUALLY(worker_count(NULL, "hot_idle") == 0);
    cr_assert_geq(clock_steady() - edited, 3 * 700 - 10);
}

Test(rollout, outdated_workers_are_not_handed_out_and_a_rollback_revives_them) {
    Server *shim = start_with_reaper("1h");
    park(shim, "acme", 2, NULL);
    org_edit("acme", "{'env': [{'name': 'A', 'value': '1'}]}");
    cr_assert(org_is(shim, "acme", "STOPPED"));
    ASSERT_TEXT(acquire(shim, "acme", NULL).source, "cold");

    org_edit("acme", "{'env': null}");
    ASSERT_TEXT(acquire(shim, "acme", NULL).source, "hot_idle");
}

Test(rollout, a_waiting_request_gets_the_version_that_replaced_a_broken_one) {
    Server *shim = start_with_reaper("1h");
    org_edit("acme", "{'image': '" IMAGE_MISSING "'}");
    Call *session = shim_stream(shim, "acme", "sessions", NULL),
         *ready = shim_stream(shim, "acme", "ready", NULL);
    EVENTUALLY(heard_reason(session, "ImagePullBackOff") &&
               heard_reason(ready, "ImagePullBackOff"));

    org_edit("acme", "{'image': null}");
    ASSERT_TEXT(worker_label(session_of(session, "acme").worker, "version"), version());
    call_await(ready, "ready");
}

Test(rollout, the_version_changes_with_what_a_worker_is_made_of) {
    start_with_reaper("1h");
    const char *restart = "{'metadata': {'annotations': {'hotpool.dev/restartedAt': 'now'}}}";
    const struct {
        TestKind kind;
        const char *name, *patch;
    } edits[] = {
        {ORGS, "acme", "{'spec': {'image': 'other'}}"},
        {ORGS, "acme", "{'spec': {'env': [{'name': 'A'}]}}"},
        {ORGS, "acme", "{'spec': {'envFrom': [{'configMapRef': {'name': 'a'}}]}}"},
        {ORGS, "acme", "{'spec': {'serviceAccountName': 'other'}}"},
        {ORGS, "acme", restart},
        {POOLS, POOL, restart},
        {POOLS, POOL, "{'spec': {'hooks': {'reset': '/wipe'}}}"},
        {POOLS, POOL, "{'spec': {'template': {'spec': {'nodeSelector': {'a': 'b'}}}}}"},
    };
    EVENTUALLY(version());
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const char *before = version();
        api_patch(edits[i].kind, edits[i].name, edits[i].patch);
        EVENTUALLY(!text_equal(version(), before));
    }
}

Test(rollout, the_version_ignores_profiles_ttls_caps_and_the_floor) {
    start_with_reaper("1h");
    EVENTUALLY(version());
    const char *before = version();
    pool_edit("{'defaultProfile': {'cpu': '2'}, 'defaultTTL': '2h', 'maxWorkers': 7, "
              "'sessionLease': '1m', " ANY_OVERRIDES "}");
    org_edit("acme",
             "{'defaultWorkerProfile': {'cpu': '3', 'memory': '3Gi'}, 'defaultWorkerTTL': '3h',"
             " 'maxWorkers': 3, 'defaultWorkerMinHotIdle': 2}");
    ASSERT_TEXT(version(), before);
}
