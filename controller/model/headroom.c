#include "model/headroom.h"

enum {
    UNPRIVILEGED_USER = 65535
};

static void copy_field(Json *target, Json *source, const char *key) {
    if (JSON_AT(source, key))
        json_set(target, key, json_object_get(JSON_AT(source, key)));
}

static Json *idle_container(const Pool *pool, Json *original) {
    Json *resources = json_empty_object();
    copy_field(resources, JSON_AT(original, "resources"), "requests");
    copy_field(resources, JSON_AT(original, "resources"), "limits");
    Json *confinement =
        JSON_OBJECT({"allowPrivilegeEscalation", json_boolean(false)},
                    {"readOnlyRootFilesystem", json_boolean(true)},
                    {"capabilities", JSON_OBJECT({"drop", JSON_ARRAY(json_string("ALL"))})});
    return JSON_OBJECT({"name", json_string(JSON_STRING(original, "name"))},
                       {"image", json_string(pool->spec.headroom.image)}, {"resources", resources},
                       {"securityContext", confinement});
}

/* One for the worker and for each sidecar, so that one placeholder makes room for one worker. */
static Json *idle_containers(const Pool *pool, Json *worker) {
    Json *containers = JSON_AT(worker, "containers"), *inits = JSON_AT(worker, "initContainers");
    Json *idle = json_empty_array();
    JSON_FOREACH(container, containers)
        json_append(idle, idle_container(pool, container));
    JSON_FOREACH(container, inits)
        if (text_equal(JSON_STRING(container, "restartPolicy"), "Always"))
            json_append(idle, idle_container(pool, container));
    return idle;
}

Json *headroom_placeholder_spec(const Pool *pool, Json *pod) {
    Json *worker = JSON_AT(pod, "spec");
    static const char *const INHERITED[] = {
        "affinity",         "nodeSelector",  "tolerations", "topologySpreadConstraints",
        "runtimeClassName", "schedulerName", "resources",   "serviceAccountName",
        "imagePullSecrets"};
    int64_t user = JSON_INT(worker, "securityContext", "runAsUser");
    Json *confinement =
        JSON_OBJECT({"runAsNonRoot", json_boolean(true)},
                    {"runAsUser", json_int(user ? user : UNPRIVILEGED_USER)},
                    {"seccompProfile", JSON_OBJECT({"type", json_string("RuntimeDefault")})});
    Json *spec =
        JSON_OBJECT({"containers", idle_containers(pool, worker)}, {"securityContext", confinement},
                    {"priorityClassName", json_string(pool->spec.headroom.priority_class)},
                    {"terminationGracePeriodSeconds", json_int(0)},
                    {"automountServiceAccountToken", json_boolean(false)},
                    {"enableServiceLinks", json_boolean(false)});
    for (size_t i = 0; i < COUNT_OF(INHERITED); i++)
        copy_field(spec, worker, INHERITED[i]);
    return spec;
}
