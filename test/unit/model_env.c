/* References among hotpool's, the org's and the template's variables. */
#include "model/pod.h"
#include "model/template.h"
#include "scene.h"

#include <stdio.h>

SCENE_SUITE(env);

/* "A=1 B=2" as a list of variables. */
static const char *variables_of(const char *text) {
    const char *list = "";
    char name[32], value[64];
    for (int used; sscanf(text, " %31[^=]=%63s%n", name, value, &used) == 2; text += used)
        list = str("%s%s{'name': '%s', 'value': '%s'}", list, *list ? ", " : "", name, value);
    return str("[%s]", list);
}

/* The reverse, without the variables of hotpool's that are at the end. */
static const char *text_of(Json *container) {
    const char *text = "", *trimmed = "";
    JSON_FOREACH(variable, JSON_AT(container, "env")) {
        const char *name = JSON_STRING(variable, "name");
        text = str("%s%s%s=%s", text, *text ? " " : "", name,
                   text_or(JSON_STRING(variable, "value"), "?"));
        if (!text_after(name, "HOTPOOL_"))
            trimmed = text;
    }
    return trimmed;
}

static void set_pool(const char *worker, const char *other_containers, const char *spec) {
    scene_pool(str("'template': {'spec': {%s 'containers': [{'name': 'worker', 'image': 'worker:1',"
                   " 'ports': [{'containerPort': 80}]%s}%s]}}",
                   spec, worker, other_containers));
}

static Json *built(void) {
    return scratch_tree(pod_build(scene_worker(WORKER_IDLE, DEFAULT_PROFILE, 0), SCENE_KEY));
}

static const char *merged(const char *template, const char *org) {
    set_pool(str(", 'env': %s", variables_of(template)), "", "");
    scene_org(str("'env': %s", variables_of(org)));
    return text_of(template_container(built()));
}

Test(env, puts_each_variable_before_those_that_refer_to_it) {
    ASSERT_TEXT(merged("DATA=lake/$(HOTPOOL_ORG)", ""),
                "HOTPOOL_ORG=acme DATA=lake/$(HOTPOOL_ORG)");
    ASSERT_TEXT(merged("", "ID=$(HOTPOOL_POD_UID)"), "HOTPOOL_POD_UID=? ID=$(HOTPOOL_POD_UID)");
    ASSERT_TEXT(merged("URL=s3://$(BUCKET)", "BUCKET=b"), "BUCKET=b URL=s3://$(BUCKET)");
    ASSERT_TEXT(merged("A=1 B=2", "A=$(B)"), "B=2 A=$(B)");
    ASSERT_TEXT(merged("A=$(B) Z=0 C=$(HOTPOOL_ORG)", "B=$(C)"),
                "HOTPOOL_ORG=acme C=$(HOTPOOL_ORG) B=$(C) A=$(B) Z=0");
}

Test(env, lets_an_org_extend_the_templates_value) {
    ASSERT_TEXT(merged("OPTS=-a ALL=$(OPTS)", "OPTS=$(OPTS),-b"),
                "OPTS=-a OPTS=$(OPTS),-b ALL=$(OPTS)");
    ASSERT_TEXT(merged("ALL=$(OPTS) OPTS=-a", "OPTS=$(OPTS),-b"),
                "OPTS=-a OPTS=$(OPTS),-b ALL=$(OPTS)");
}

Test(env, keeps_the_value_that_a_reference_has_already) {
    ASSERT_TEXT(merged("X=$(A) A=1 B=$(A) A=2", ""), "A=1 B=$(A) A=2 X=$(A)");
}

Test(env, moves_nothing_without_need) {
    static const char *const LISTS[] = {"B=1 A=$(B) C=$(UNSET)", "A=$$(B) B=1",      "A=$(B B=1",
                                        "A=$B,${B},$ B=1",       "A=$(X$(B)) B=1",   "A=$(A) B=1",
                                        "A=$(B) B=$(A) C=1",     "A=$$(HOTPOOL_ORG)"};
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        ASSERT_TEXT(merged(LISTS[i], ""), LISTS[i]);
    ASSERT_TEXT(merged("A=$$$(B) B=1", ""), "B=1 A=$$$(B)");
}

Test(env, gives_other_containers_the_variables_of_hotpools_that_they_refer_to) {
    set_pool(
        "",
        str(", {'name': 'logs', 'env': %s}, {'name': 'mesh'}", variables_of("TAG=$(HOTPOOL_ORG)")),
        "'initContainers': [7, '$(HOTPOOL_ORG)', {'name': 'fetch',"
        " 'volumeMounts': [{'subPathExpr': '$(HOTPOOL_ORG)'}]}],");
    Json *spec = JSON_AT(built(), "spec"), *containers = JSON_AT(spec, "containers");
    ASSERT_TEXT(text_of(json_item(containers, 1)), "HOTPOOL_ORG=acme TAG=$(HOTPOOL_ORG)");
    cr_assert_null(JSON_AT(json_item(containers, 2), "env"));
    ASSERT_TEXT(json_text(JSON_AT(json_item(JSON_AT(spec, "initContainers"), 2), "env")),
                "[{\"name\":\"HOTPOOL_ORG\",\"value\":\"acme\"}]");
}

/* The hashes are those of the first release. */
Test(env, makes_a_new_version_only_where_a_reference_had_no_value) {
    merged("B=1 A=$(B) C=$$(HOTPOOL_ORG)", "D=$(A) B=2");
    ASSERT_TEXT(scene.org->version.text, "42bb4ee1c257b27c");
    scene_org("");
    set_pool(", 'args': ['$(HOTPOOL_ORG)']", "", "");
    ASSERT_TEXT(scene.org->version.text, "a39513438a84062b");

    merged("DATA=lake/$(HOTPOOL_ORG)", "");
    cr_assert_str_neq(scene.org->version.text, "fc88f5b20fd958c9");
    merged("URL=$(BUCKET)", "BUCKET=b");
    cr_assert_str_neq(scene.org->version.text, "8a17bec4f8483294");
}
