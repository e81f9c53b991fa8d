#include "support/harness.h"

SUITE(requests);

static Server *start_with_pool(const char *changes) {
    pool_create_hookless(IMAGE_EMPTY, changes);
    org_create("acme", NULL);
    return servers_start();
}

static void assert_invalid(const Server *shim, const char *path, const char *body,
                           const char *cause) {
    Call *call = CALL(.method = "POST", .url = shim_url(shim, "acme", path), .body = body);
    cr_assert(call->status == 400, "%s got %d %s", body, call->status, call->text);
    ASSERT_CONTAINS(JSON_STRING(ASSERT_PROBLEM(call, 400, "invalid_request")->json, "detail"),
                    cause);
}

Test(requests, an_error_is_an_rfc_9457_problem) {
    Server *shim = start_with_pool(NULL);
    Call *call =
        ASSERT_PROBLEM(shim_call(shim, "GET", "initech", "ready", NULL), 404, "org_not_found");
    ASSERT_CONTAINS(call_header(call, "Content-Type"), "application/problem+json");
    ASSERT_CONTAINS(JSON_STRING(call->json, "detail"), "initech");
    cr_assert(JSON_STRING(call->json, "type") && JSON_STRING(call->json, "title"));
    ASSERT_PROBLEM(shim_stream(shim, "initech", "sessions", NULL), 404, "org_not_found");
}

Test(requests, a_bad_body_is_refused_with_its_cause) {
    Server *shim = start_with_pool("{" ANY_OVERRIDES "}");
    assert_invalid(shim, "ready", "{", "JSON");
    assert_invalid(shim, "ready", "{} {}", "JSON");
    assert_invalid(shim, "ready", "[]", "object");
    assert_invalid(shim, "ready", "{\"autostart\": true}", "autostart");
    assert_invalid(shim, "ready", "{\"autoStart\": \"no\"}", "autoStart");
    assert_invalid(shim, "ready", "{\"cpu\": \"1\"}", "cpu");
    assert_invalid(shim, "ready", "{\"timeout\": 5}", "timeout");
    assert_invalid(shim, "sessions", "{\"timeout\": \"soon\"}", "soon");
    assert_invalid(shim, "sessions", "{\"ttl\": \"-1s\"}", "-1s");
    assert_invalid(shim, "sessions", "{\"memory\": \"1GB\"}", "1GB");
    assert_invalid(shim, "sessions", "{\"cpu\": \"1\\u00002\"}", "");
    assert_invalid(shim, "sessions", "{\"queue\": 1}", "queue");
    assert_invalid(shim, "sessions", "{\"hold\": true}", "hold");
    ASSERT_COUNT(worker_count(NULL, NULL), 0);
}

Test(requests, overrides_must_be_in_the_pools_range) {
    Server *shim = start_with_pool("{" ANY_OVERRIDES "}");
    assert_invalid(shim, "sessions", "{\"cpu\": \"12\"}", "12");
    assert_invalid(shim, "sessions", "{\"cpu\": \"99m\"}", "100m");
    assert_invalid(shim, "sessions", "{\"memory\": \"17Gi\"}", "16Gi");
    assert_invalid(shim, "sessions", "{\"memory\": \"1Mi\"}", "128Mi");
    assert_invalid(shim, "sessions", "{\"ttl\": \"1h1ms\"}", "ttl");
    acquire(shim, "acme", "{'cpu': '8000m', 'memory': '128Mi', 'ttl': '60m'}");

    pool_edit("{'clientOverrides': {'minProfile': null}}");
    assert_invalid(shim, "sessions", "{\"cpu\": \"0\"}", "cpu");
}

Test(requests, cannot_override_unless_the_pool_allows_it) {
    Server *shim = start_with_pool(NULL);
    assert_invalid(shim, "sessions", "{\"cpu\": \"2\"}", "clientOverrides");
    assert_invalid(shim, "sessions", "{\"memory\": \"2Gi\"}", "clientOverrides");
    assert_invalid(shim, "sessions", "{\"ttl\": \"1s\"}", "clientOverrides");
}

Test(requests, a_huge_body_is_refused) {
    const char *url = shim_url(start_with_pool(NULL), "acme", "sessions");
    ASSERT_PROBLEM(CALL(.method = "POST", .url = url, .body = str("{%100000s}", "")), 413,
                   "too_large");
}

Test(requests, odd_paths_and_methods_get_a_4xx) {
    Server *shim = start_with_pool(NULL);
    Session session = acquire(shim, "acme", NULL);
    ASSERT_STATUS(CALL(.url = str("%s/", shim->url)), 404);
    ASSERT_STATUS(shim_call(shim, "GET", "acme", "ready/more", NULL), 404);
    ASSERT_STATUS(shim_call(shim, "PUT", "acme", "ready", NULL), 405);
    ASSERT_STATUS(shim_call(shim, "GET", "acme", "sessions", NULL), 405);
    ASSERT_PROBLEM(
        shim_call(shim, "DELETE", "acme", str("sessions/%s?discard=maybe", session.id), NULL), 400,
        "invalid_request");

    const char *const names[] = {"x", "..", "%00", "a%2Fb", "%ff", "a,b=c", str("%0300d", 0)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ASSERT_COUNT(shim_call(shim, "GET", names[i], "ready", NULL)->status / 100, 4);
        ASSERT_COUNT(
            shim_call(shim, "DELETE", "acme", str("sessions/%s", names[i]), NULL)->status / 100, 4);
    }
    ASSERT_STATUS(try_renew(shim, session), 200);
}
