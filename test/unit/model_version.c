/* The version follows what a template means, not how it is spelt. */
#include "model/template.h"
#include "scene.h"

SCENE_SUITE(version_spelling);

typedef struct TemplateSpelling {
    const char *template, *spec, *worker, *sidecar;
} TemplateSpelling;

static const char *version_of(TemplateSpelling spelling) {
    scene_pool(str("'template': {%s 'spec': {%s 'containers': ["
                   " {%s 'name': 'worker', 'image': 'worker:1', 'ports': [{'containerPort': 80}]},"
                   " {%s 'name': 'logs'}]}}",
                   text_or(spelling.template, ""), text_or(spelling.spec, ""),
                   text_or(spelling.worker, ""), text_or(spelling.sidecar, "")));
    return str("%s", scene.org->version.text);
}

#define ANTI_AFFINITY(term)                                                                      \
    "'affinity': {'podAntiAffinity': {'requiredDuringSchedulingIgnoredDuringExecution': [{" term \
    "}]}},"
#define CLAIM(spec) "'volumes': [{'ephemeral': {'volumeClaimTemplate': {'spec': {" spec "}}}}],"

Test(version_spelling, ignores_nulls_and_empty_values_that_kubernetes_ignores) {
    static const TemplateSpelling SAME[][2] = {
        {{.template = "'metadata': {'creationTimestamp': null},"}},
        {{.template = "'metadata': {'labels': {}, 'annotations': {'a': null}, 'name': ''},"}},
        {{.spec = "'securityContext': {}, 'tolerations': [], 'nodeSelector': null,"}},
        {{.spec = "'affinity': {'nodeAffinity': {}}, 'priorityClassName': '',"}},
        {{.worker = "'args': [], 'env': [], 'resources': null,"}},
        {{.sidecar =
              "'resources': {'limits': {}}, 'securityContext': {'capabilities': {'add': []}},"}},
        {{.worker = "'env': [{'name': 'A', 'value': ''}],"}, {.worker = "'env': [{'name': 'A'}],"}},
        {{.spec = "'volumes': [{'emptyDir': {'medium': ''}}],"},
         {.spec = "'volumes': [{'emptyDir': {}}],"}},
        {{.spec = ANTI_AFFINITY("'labelSelector': {'matchLabels': {}}")},
         {.spec = ANTI_AFFINITY("'labelSelector': {}")}},
    };
    for (size_t i = 0; i < COUNT_OF(SAME); i++)
        cr_assert(text_equal(version_of(SAME[i][0]), version_of(SAME[i][1])), "pair %zu", i);
}

Test(version_spelling, counts_empty_values_that_mean_something) {
    static const TemplateSpelling DIFFERENT[][2] = {
        {{.template = "'metadata': {'labels': {'canary': ''}},"}},
        {{.spec = "'nodeSelector': {'sql': ''},"}},
        {{.spec = "'tolerations': [{}],"}},
        {{.spec = "'terminationGracePeriodSeconds': 0,"}},
        {{.spec = "'enableServiceLinks': false,"}},
        {{.worker = "'args': [''],"}},
        {{.spec = "'volumes': [{'emptyDir': {}}],"}, {.spec = "'volumes': [{}],"}},
        {{.spec = ANTI_AFFINITY("'labelSelector': {}")}, {.spec = ANTI_AFFINITY("")}},
        {{.spec = ANTI_AFFINITY("'namespaceSelector': {}")}, {.spec = ANTI_AFFINITY("")}},
        {{.spec = CLAIM("'storageClassName': ''")}, {.spec = CLAIM("")}},
    };
    for (size_t i = 0; i < COUNT_OF(DIFFERENT); i++)
        cr_assert(!text_equal(version_of(DIFFERENT[i][0]), version_of(DIFFERENT[i][1])), "pair %zu",
                  i);
}

#define TEMPLATE(metadata, image)                                                          \
    "'template': {" metadata "'spec': {'containers': [{'name': 'worker', 'image': '" image \
    "', 'ports': [{'containerPort': 80}]}]}}"
#define WITH_NULL TEMPLATE("'metadata': {'creationTimestamp': null},", "worker:1")

/* What the first release made of WITH_NULL. */
#define FIRST_VERSION "da5cc8388a8fb967"

Test(version_spelling, keeps_the_version_in_a_status_from_the_first_release) {
    scene_pool(WITH_NULL);
    cr_assert_str_neq(scene.org->version.text, FIRST_VERSION);
    scene.org->status_version = (Version){FIRST_VERSION};
    scene_pool(WITH_NULL);
    ASSERT_TEXT(scene.org->version.text, FIRST_VERSION);

    scene_pool(TEMPLATE("", "worker:1"));
    ASSERT_TEXT(scene.org->version.text, FIRST_VERSION);
    scene_pool(TEMPLATE("", "worker:2"));
    cr_assert_str_neq(scene.org->version.text, FIRST_VERSION);
    scene_pool(TEMPLATE("", "worker:1"));
    ASSERT_TEXT(scene.org->version.text, FIRST_VERSION);
}

Test(version_spelling, keeps_the_version_of_workers_from_the_first_release) {
    scene_parked(0)->version = (Version){FIRST_VERSION};
    scene_pool(WITH_NULL);
    ASSERT_TEXT(scene.org->version.text, FIRST_VERSION);
}

Test(version_spelling, does_not_go_back_to_such_workers_once_the_org_has_moved_on) {
    const Version current = scene.org->status_version = scene.org->version;
    scene_parked(0)->version = (Version){FIRST_VERSION};
    scene_pool(WITH_NULL);
    ASSERT_TEXT(scene.org->version.text, current.text);
}
