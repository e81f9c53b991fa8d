#include "client/result.h"
#include "support/scratch.h"

#include <criterion/criterion.h>

TestSuite(client, .fini = scratch_release_all);

#define LEASE "'leaseExpiresAt': '2027-01-02T06:56:43.612Z', 'token': 't'"

static const char *path_of(ShimRequest request) {
    return scratch_keep(shim_request_path(&request), free);
}

static ShimResult problem(const char *json) {
    ShimResult result;
    cr_assert(shim_problem_decode(scratch_json(json), &result));
    return result;
}

static bool is_transient(const char *json) {
    const ShimResult result = problem(json);
    return shim_result_is_transient(&result);
}

static bool is_grant(const char *changes) {
    const char *json =
        str("{'id': 'a.1', 'worker': 'a', 'address': 'h:1', " LEASE ", %s}", changes);
    return shim_grant_decode(scratch_json(json), &(ShimGrant){0});
}

Test(client, names_stay_within_their_segments_of_the_path) {
    ASSERT_TEXT(path_of((ShimRequest){SHIM_RELEASE, "a/b", "c?d", "p-0.1#", .discard = true}),
                "/v1/namespaces/a%2Fb/orgs/c%3Fd/sessions/p-0.1%23?discard=true");
}

Test(client, a_body_has_only_the_fields_that_were_chosen) {
    cr_assert_null(shim_request_body(&(ShimRequest){.operation = SHIM_ACQUIRE}));
    const ShimRequest request = {SHIM_ACQUIRE, .cpu = "2", .queue = true, .wait = 90 * SECOND};
    ASSERT_TEXT(json_text(scratch_tree(shim_request_body(&request))),
                "{\"cpu\":\"2\",\"queue\":true,\"timeout\":\"1m30s\"}");
}

Test(client, a_grant_with_a_malformed_field_is_none) {
    cr_assert(is_grant(""));
    cr_assert(!is_grant("'id': null") && !is_grant("'worker': '--kubeconfig=x'"));
    cr_assert(!is_grant("'address': 'h'") && !is_grant("'leaseExpiresAt': 'soon'"));
}

Test(client, only_an_unavailable_shim_is_worth_another_attempt) {
    cr_assert(is_transient("{'code': 'unavailable'}"));
    cr_assert(is_transient("{'code': 'unavailable', 'reason': 'ShuttingDown'}"));
    cr_assert(!is_transient("{'code': 'unavailable', 'reason': 'PoolNotFound'}"));
    cr_assert(!is_transient("{'code': 'capacity_exhausted'}") && !is_transient("{'code': 'new'}"));
}

Test(client, a_code_from_a_newer_shim_is_kept_in_the_message) {
    ASSERT_TEXT(problem("{'code': 'new_code', 'detail': 'why'}").refusal.message, "new_code: why");
}
