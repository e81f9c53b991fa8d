#include "auth/review.h"

#include "auth/throttle.h"
#include "base/crypto.h"
#include "support/scratch.h"
#include "support/wait.h"

#include <string.h>

DEFINE_AUTO(Principal, principal_free)

static Principal *principal_of(const char *status) {
    return token_review_principal(scratch_json(str("{'status': {%s}}", status)));
}

#define ANN "'user': {'username': 'ann', 'uid': '1', 'groups': ['ops'], 'extra': {'k': ['v']}}"

Test(review, accepts_a_token_only_if_the_audience_comes_back) {
    cr_assert_null(principal_of("'authenticated': true, " ANN));
    cr_assert_null(principal_of("'authenticated': true, 'audiences': ['api'], " ANN));
    cr_assert_null(principal_of("'audiences': ['hotpool'], " ANN));
}

Test(review, asks_about_the_org_by_name_with_all_of_the_users_attributes) {
    AUTO(principal_free)
    Principal *ann = principal_of("'authenticated': true, 'audiences': ['api', 'hotpool'], " ANN);
    const AuthAttributes question = {"token", "ns", "acme", PERMISSION_SESSION_UPDATE, NULL};
    Json *spec = JSON_AT(scratch_tree(access_review_new(ann, &question)), "spec");
    cr_assert(json_object_equal(
                  spec, scratch_json("{'user': 'ann', 'uid': '1', 'groups': ['ops'],"
                                     " 'extra': {'k': ['v']}, 'resourceAttributes': {"
                                     " 'group': 'hotpool.dev', 'resource': 'orgs', 'name': 'acme',"
                                     " 'subresource': 'sessions', 'verb': 'update',"
                                     " 'namespace': 'ns'}}")),
              "%s", json_text(spec));
}

static bool is_plausible(const char *claims) {
    const char *text = json_text(scratch_json(claims));
    AUTO(free) char *payload = base64_encode(text, strlen(text), BASE64_URL);
    return token_is_plausible(str("e30.%s.c2ln", payload));
}

Test(review, finds_plausible_only_an_unexpired_token_for_hotpool) {
    cr_assert(is_plausible("{'aud': ['hotpool'], 'exp': 99999999999}"));
    cr_assert(is_plausible("{'aud': 'hotpool', 'exp': 99999999999}"));
    cr_assert_not(is_plausible("{'aud': ['hotpool'], 'exp': 1}"));
    cr_assert_not(is_plausible("{'aud': ['api'], 'exp': 99999999999}"));
    cr_assert_not(token_is_plausible("a.*.c"));
    cr_assert_not(token_is_plausible("noise"));
}

static Throttle *throttles;
static ThrottleSlot slots[1000];
static size_t started, closed;

static void on_start(void *slot) {
    if (slot != &slots[started++])
        fail_test("a slot overtook another");
}

static void enqueue_all(void) {
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        slots[i] = (ThrottleSlot){.start = on_start, .context = &slots[i]};
        throttle_enqueue(&throttles, "crowd", &slots[i]);
    }
}

static void close_started(bool denied) {
    for (; closed < started; closed++)
        throttle_slot_close(&slots[closed], denied);
    wait_turn();
}

Test(throttle, lets_a_rightful_crowd_through_a_few_at_a_time) {
    enqueue_all();
    while (closed < COUNT_OF(slots)) {
        cr_assert(started - closed <= 8 && !throttle_exhausted(throttles, "crowd"));
        close_started(false);
    }
    EVENTUALLY(!throttles);
}

Test(throttle, slows_denials_to_twenty_a_second_for_that_source_alone) {
    Millis since = clock_steady();
    enqueue_all();
    while (closed < 110)
        close_started(true);
    cr_assert_leq(started, (size_t)(100 + (clock_steady() - since) / 50));
    cr_assert_not(throttle_exhausted(throttles, "another"));
    EVENTUALLY((close_started(true), throttle_slot_is_starved(&slots[COUNT_OF(slots) - 1])));
}
