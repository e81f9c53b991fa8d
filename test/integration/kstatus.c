/* How pools and orgs look to Flux and the other tools that judge readiness with kstatus. */
#include "support/harness.h"

SUITE(kstatus);

/* Its rule for a custom resource without Reconciling and Stalled conditions. Whatever is absent
 * counts as good news. */
static bool is_current(Json *object) {
    Json *observed = JSON_AT(object, "status", "observedGeneration");
    Json *ready = json_find(JSON_AT(object, "status", "conditions"), "type", "Ready");
    return (!observed || json_as_int(observed) == JSON_INT(object, "metadata", "generation")) &&
           (!ready || text_equal(JSON_STRING(ready, "status"), "True"));
}

static bool pool_is_current(void) {
    return is_current(api_get(POOLS, POOL));
}

static bool org_is_current(void) {
    return is_current(api_get(ORGS, "acme"));
}

Test(kstatus, nothing_is_ready_before_a_controller_has_seen_it) {
    cr_assert_not(is_current(pool_create(NULL)));
    cr_assert_not(is_current(org_create("acme", NULL)));
    cr_assert_not(pool_is_current() || org_is_current());
    Server *controller = controller_start(NULL);
    EVENTUALLY(pool_is_current() && org_is_current());

    server_stop(controller);
    pool_edit("{'maxWorkers': 3}");
    org_edit("acme", "{'maxWorkers': 3}");
    cr_assert_not(pool_is_current() || org_is_current());
}

Test(kstatus, an_idle_org_is_ready_again_some_time_after_a_failed_start) {
    pool_create_hookless(IMAGE_CRASH, NULL);
    org_create("acme", NULL);
    ASSERT_PROBLEM(shim_post(servers_start(), "acme", "sessions", NULL), 502, "start_failed");
    EVENTUALLY(condition(ORGS, "acme", "Ready", "False"));
    EVENTUALLY(org_is_current());
    ASSERT_TEXT(JSON_STRING(api_get(ORGS, "acme"), "status", "lastFailure", "reason"), "Error");
}
