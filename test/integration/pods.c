#include "support/harness.h"

SUITE(pods);

static Json *first_container(Json *pod) {
    return json_item(JSON_AT(pod, "spec", "containers"), 0);
}

static const char *variable(Json *pod, const char *name) {
    return JSON_STRING(json_find(JSON_AT(first_container(pod), "env"), "name", name), "value");
}

Test(pods, carry_their_identity_and_belong_to_the_pool) {
    Json *pool = pool_create_hookless(IMAGE_EMPTY,
                                      "{'template': {'metadata': {'labels': {'team': 'data'}}}}");
    org_create("acme", NULL);
    const char *name = acquire(servers_start(), "acme", NULL).worker;
    ASSERT_TEXT(worker_label(name, "pool"), POOL);
    ASSERT_TEXT(worker_label(name, "org"), "acme");
    ASSERT_TEXT(worker_label(name, "cpu"), "1");
    ASSERT_TEXT(worker_label(name, "memory"), "1Gi");
    ASSERT_CONTAINS(worker_label(name, "image"), "empty");
    EVENTUALLY(text_equal(status_text(ORGS, "acme", "version"), worker_label(name, "version")));

    Json *pod = api_get(PODS, name), *owners = JSON_AT(pod, "metadata", "ownerReferences");
    ASSERT_TEXT(JSON_STRING(pod, "metadata", "labels", "team"), "data");
    ASSERT_TEXT(JSON_STRING(json_find(owners, "kind", "WorkerPool"), "uid"),
                JSON_STRING(pool, "metadata", "uid"));
}

Test(pods, never_restart_and_get_a_token_only_if_the_template_asks) {
    pool_create_hookless(IMAGE_EMPTY, "{'template': {'spec': {'restartPolicy': 'Always'}}}");
    org_create("acme", NULL);
    Server *shim = servers_start();
    Json *pod = api_get(PODS, acquire(shim, "acme", NULL).worker);
    ASSERT_TEXT(JSON_STRING(pod, "spec", "restartPolicy"), "Never");
    ASSERT_COUNT(json_count(JSON_AT(first_container(pod), "volumeMounts")), 0);

    pool_edit("{'template': {'spec': {'automountServiceAccountToken': true}}}");
    pod = api_get(PODS, acquire(shim, "acme", NULL).worker);
    ASSERT_COUNT(json_count(JSON_AT(first_container(pod), "volumeMounts")), 1);
}

Test(pods, get_their_orgs_configuration) {
    api_create(SERVICE_ACCOUNTS, "tenant", NULL);
    pool_create_hookless(
        IMAGE_MISSING,
        "{" CONTAINER(
            "'env': [{'name': 'A', 'value': 'pool'}, {'name': 'B', 'value': 'pool'}]") "}");
    org_create(
        "acme",
        "{'image': '" IMAGE_EMPTY "', 'serviceAccountName': 'tenant',"
        " 'env': [{'name': 'B', 'value': 'org'}], 'envFrom': [{'secretRef': {'name': 'keys'}}]}");
    Json *pod = api_get(PODS, acquire(servers_start(), "acme", NULL).worker);
    ASSERT_TEXT(JSON_STRING(first_container(pod), "image"), IMAGE_EMPTY);
    ASSERT_TEXT(JSON_STRING(pod, "spec", "serviceAccountName"), "tenant");
    ASSERT_TEXT(variable(pod, "A"), "pool");
    ASSERT_TEXT(variable(pod, "B"), "org");
    ASSERT_TEXT(variable(pod, "HOTPOOL_ORG"), "acme");
    ASSERT_TEXT(
        JSON_STRING(json_item(JSON_AT(first_container(pod), "envFrom"), 0), "secretRef", "name"),
        "keys");
}

Test(pods, have_their_variables_expanded_whoever_sets_them) {
    pool_create("{" CONTAINER("'env': [{'name': 'URL', 'value': '$(DATA)'},"
                              " {'name': 'DATA', 'value': 'lake/$(HOTPOOL_ORG)'}]") "}");
    org_create("acme", "{'env': [{'name': 'DATA', 'value': '$(DATA)/$(TIER)'},"
                       " {'name': 'TIER', 'value': 'gold'}]}");
    Server *shim = servers_start();
    Session session = acquire(shim, "acme", NULL);
    const char *path = str("/proc/%d/environ", (int)worker_pid(session.worker));
    ASSERT_TEXT(process_output(RUN("sed", "-zn", "s/^URL=//p", path)), "lake/acme/gold");
    release(shim, session);
    cr_assert(worker_is(session.worker, "hot_idle"));
}

Test(pods, of_long_names_and_images_are_valid_and_distinct) {
    const char *org = str("%063d", 0), *image = str(IMAGE_EMPTY ":%0100d", 0);
    pool_create_hookless(str("%sa", image), NULL);
    org_create(org, NULL);
    org_create("acme", str("{'image': '%sb'}", image));
    Server *shim = servers_start();
    cr_assert_str_neq(worker_label(acquire(shim, org, NULL).worker, "image"),
                      worker_label(acquire(shim, "acme", NULL).worker, "image"));
}

Test(pods, with_copied_labels_are_not_workers) {
    pool_create_hookless(IMAGE_EMPTY, NULL);
    org_create("acme", NULL);
    Server *shim = servers_start();
    const Session *parked = park(shim, "acme", 1, NULL);
    Json *metadata = JSON_AT(api_get(PODS, parked->worker), "metadata");
    api_create(PODS, "impostor",
               str("{'metadata': {'labels': %s, 'annotations': %s}, 'spec': {'containers': "
                   "[{'name': 'worker',"
                   " 'image': '" IMAGE_EMPTY "', 'ports': [{'containerPort': 8080}]}]}}",
                   json_text(JSON_AT(metadata, "labels")),
                   json_text(JSON_AT(metadata, "annotations"))));
    EVENTUALLY(JSON_STRING(api_get(PODS, "impostor"), "status", "podIP"));

    ASSERT_TEXT(acquire(shim, "acme", NULL).uid, parked->uid);
    ASSERT_TEXT(acquire(shim, "acme", NULL).source, "cold");
    cr_assert(worker_is("impostor", "hot_idle"), "a stranger's pod is left alone");
}

Test(pods, get_past_a_stranger_that_has_their_name) {
    api_create(PODS, POOL "-0",
               "{'spec': {'containers': [{'name': 'a', 'image': '" IMAGE_EMPTY "'}]}}");
    const char *stranger = worker_uid(POOL "-0");
    pool_create_hookless(IMAGE_EMPTY, "{'maxWorkers': 2}");
    org_create("acme", NULL);
    ASSERT_TEXT(acquire(servers_start(), "acme", NULL).worker, POOL "-1");
    ASSERT_TEXT(worker_uid(POOL "-0"), stranger);
}
