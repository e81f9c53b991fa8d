#include "support/harness.h"
#include "support/kube.h"

SUITE(rotation);
PRIVATE_SUITE(outage);

/* A token of the default service account, which deleting the Secret revokes. */
static const char *token_bound_to(const char *secret) {
    api_create(SECRETS, secret, NULL);
    Call *call = api_call(
        "POST", api_path(SERVICE_ACCOUNTS, "default/token"),
        str("{'spec': {'boundObjectRef': {'apiVersion': 'v1', 'kind': 'Secret', 'name': '%s'}}}",
            secret));
    return JSON_STRING(ASSERT_STATUS(call, 201)->json, "status", "token");
}

Test(rotation, of_a_token_file_needs_no_restart) {
    api_create((TestKind){"rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings"}, "all",
               "{'roleRef': {'kind': 'ClusterRole', 'name': 'cluster-admin'},"
               " 'subjects': [{'kind': 'ServiceAccount', 'name': 'default'}]}");
    pool_create(NULL);
    org_create("acme", NULL);
    const char *old = token_bound_to("old");
    file_create(test_path("token"), old);
    ServerOptions options = {.kubeconfig = kubeconfig_with(NULL, "tokenFile: token")};
    controller_start(&options);
    Server *shim = shim_start(&options);
    Session session = acquire(shim, "acme", NULL);

    file_create(test_path("token"), token_bound_to("new"));
    api_delete(SECRETS, "old");
    const char *url = str("%s/api", cluster_fact("server"));
    EVENTUALLY(CALL(.url = url, .token = old, .ca = cluster_path("ca.crt"))->status == 401);
    ASSERT_STATUS(try_renew(shim, session), 200);
    ASSERT_TEXT(acquire(shim, "acme", NULL).source, "cold");
}

static bool renews(const Server *shim, Session session) {
    const Call *call = try_renew(shim, session);
    cr_assert(call->status == 200 || call->status == 503, "%d %s", call->status, call->text);
    return call->status == 200;
}

Test(outage, longer_than_a_lease_costs_only_the_sessions_that_nobody_renews) {
    pool_create("{'sessionLease': '10s'}");
    org_create("acme", NULL);
    Server *shim = servers_start();
    Session abandoned = acquire(shim, "acme", NULL), kept = acquire(shim, "acme", NULL);
    cluster_disturb("stop", "apiserver");
    cluster_disturb("stop", "etcd");
    CONSISTENTLY(12 * SECOND, !renews(shim, kept));
    cluster_disturb("start", "etcd");
    cluster_disturb("start", "apiserver");

    CONSISTENTLY(8 * SECOND, worker_is(kept.worker, "hot")); /* the client is slow to come back */
    EVENTUALLY(renews(shim, kept));
    EVENTUALLY_WITHIN(2 * PATIENCE, renews(shim, kept) && worker_gone(abandoned));
    cr_assert(worker_is(kept.worker, "hot"));
    release(shim, kept);
    cr_assert_null(api_get(CONFIG_MAPS, "hotpool-restore"));
}

/* Calls hang instead of failing, and whatever was sent meanwhile lands when the server thaws. */
Test(outage, in_which_the_server_freezes_costs_no_session) {
    pool_create("{'sessionLease': '5s'}");
    org_create("acme", NULL);
    Server *shim = servers_start();
    Session abandoned = acquire(shim, "acme", NULL), kept = acquire(shim, "acme", NULL);
    EVENTUALLY_WITHIN(2 * PATIENCE, renews(shim, kept) && worker_gone(abandoned));
    ASSERT_STATUS(try_renew(shim, kept), 200);
    cluster_disturb("pause", "apiserver");
    wait_for(7 * SECOND);
    cluster_disturb("resume", "apiserver");
    CONSISTENTLY(5 * SECOND, worker_is(kept.worker, "hot"));
    EVENTUALLY(renews(shim, kept));
}
