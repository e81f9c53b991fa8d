/* A real stall in API Priority and Fairness, with the shipped FlowSchemas and RBAC. */
#include "support/harness.h"
#include "support/installation.h"

PRIVATE_SUITE(flow_control);

#define LEVEL "/apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations/hotpool"

/* How many of hotpool's requests have waited in the queue for at most `bound` seconds. */
static long requests_queued_within(const char *bound) {
    const char *metrics = CALL(.url = str("%s/metrics", cluster_fact("server")),
                               .token = cluster_fact("token"), .ca = cluster_path("ca.crt"))
                              ->text;
    const char *series =
        str("request_wait_duration_seconds_bucket{execute=\"true\",flow_schema=\"hotpool\","
            "priority_level=\"hotpool\",le=\"%s\"}",
            bound);
    const char *found = strstr(metrics, series);
    cr_assert(found, "the API server has no %s", series);
    return strtol(found + strlen(series), NULL, 10);
}

/* While a level has no seats and may borrow none, all its requests queue. */
static void set_shares(int shares) {
    const char *patch =
        str("{'spec': {'limited': {'nominalConcurrencyShares': %d, 'borrowingLimitPercent': 0}}}",
            shares);
    ASSERT_STATUS(api_call("PATCH", LEVEL, patch), 200);
}

static double lists_of(const Server *server) {
    return metric_of(server, "hotpool_informer_lists_total", "");
}

Test(flow_control, a_stall_of_13_s_costs_no_list_and_not_the_lease) {
    installation_apply();
    pool_create_hookless(IMAGE_EMPTY, NULL);
    org_create("acme", NULL);
    Server *controller = controller_start(installation_options("hotpool-controller"));
    Server *shim = shim_start(installation_options("hotpool-shim"));
    const Session *parked = park(shim, "acme", 1, NULL);
    wait_for(7 * SECOND); /* so that the watches are due for renewal early in the stall */
    double lists = lists_of(controller) + lists_of(shim);

    set_shares(0);
    CONSISTENTLY(13 * SECOND, org_is(shim, "acme", "RUNNING"));
    set_shares(40);
    CONSISTENTLY(15 * SECOND, org_is(shim, "acme", "RUNNING"));
    cr_assert_gt(requests_queued_within("+Inf"), requests_queued_within("5"), "nothing stalled");
    ASSERT_COUNT(lists_of(controller) + lists_of(shim), lists);
    cr_assert_not(contains(server_log(controller), "lost the Lease"));
    ASSERT_TEXT(acquire(shim, "acme", NULL).uid, parked->uid);
}
