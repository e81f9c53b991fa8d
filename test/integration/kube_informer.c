#include "support/harness.h"
#include "support/kube.h"
#include "support/proxy.h"

SUITE(kube_informer);

static FaultProxy *proxy;

static Mirror *mirror_behind_proxy(const char *fault) {
    proxy = proxy_start();
    if (fault)
        proxy_inject(proxy, fault);
    Mirror *mirror = mirror_start(client_from(proxy->through.kubeconfig));
    cr_assert(!informer_synced(mirror->informer) && informer_staleness(mirror->informer) == NEVER);
    EVENTUALLY(informer_synced(mirror->informer));
    return mirror;
}

Test(kube_informer, follows_the_selected_objects_though_events_are_split_at_any_byte) {
    mirrored_put("old", "\\\"}{ \xF0\x9F\x94\xA5");
    api_create(CONFIG_MAPS, "unselected", "{'data': {'value': 'x'}}");
    Mirror *mirror = mirror_behind_proxy("'fault': 'split', 'bytes': 3");
    ASSERT_TEXT(mirror_value(mirror, "old"), "\"}{ \xF0\x9F\x94\xA5");
    mirrored_put("new", "1");
    mirrored_put("new", "\xF0\x9F\x94\xA5");
    api_delete(CONFIG_MAPS, "old");
    EVENTUALLY(!mirror_value(mirror, "old"));
    ASSERT_TEXT(mirror_value(mirror, "new"), "\xF0\x9F\x94\xA5");
    ASSERT_COUNT(mirror->size, 1);
    ASSERT_COUNT(mirror->lists, 1);
}

Test(kube_informer, lists_in_pages_and_all_at_once_when_they_expire) {
    for (int i = 0; i < 520; i++)
        mirrored_put(str("m%d", i), "x");
    ASSERT_COUNT(mirror_behind_proxy(NULL)->size, 520);
    ASSERT_COUNT(proxy_count(proxy, "list", NULL), 2);
    Mirror *mirror = mirror_behind_proxy("'fault': 'refuse', 'status': 410, 'text': 'continue='");
    ASSERT_COUNT(mirror->size, 520);
    ASSERT_COUNT(mirror->updates, 520);
}

Test(kube_informer, lists_again_after_a_410_or_a_broken_watch) {
    static const char *const FAULTS[] = {"'fault': 'expire'", "'fault': 'sever'"};
    Mirror *mirror = mirror_behind_proxy(NULL);
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++) {
        mirrored_put("a", "x");
        EVENTUALLY(mirror_value(mirror, "a"));
        proxy_inject(proxy, "'fault': 'hold', 'verb': 'watch'");
        api_delete(CONFIG_MAPS, "a");
        proxy_inject(proxy, FAULTS[i]);
        EVENTUALLY(!mirror_value(mirror, "a"));
        proxy_heal(proxy);
    }
    cr_assert(mirror->lists >= 3);
}

Test(kube_informer, backs_off_while_lists_fail) {
    mirror_behind_proxy("'fault': 'refuse', 'status': 503, 'times': 5");
    Json *calls = proxy_calls(proxy, "list", NULL, NULL);
    ASSERT_COUNT(json_count(calls), 6);
    cr_assert(JSON_INT(json_item(calls, 5), "at") - JSON_INT(json_item(calls, 4), "at") >= 800);
}

Test(kube_informer, does_not_take_another_answer_for_an_empty_list) {
    mirrored_put("a", "x");
    ASSERT_COUNT(mirror_behind_proxy("'fault': 'refuse', 'status': 200, 'times': 1")->size, 1);
}
