#include "plugin/targets.h"

#include "fleet/fleet.h"
#include "plugin/api.h"

static void add_target(Json *targets, const char *namespace, const char *org) {
    json_append(targets,
                JSON_OBJECT({"namespace", json_string(namespace)}, {"org", json_string(org)}));
}

static void take_org(Json *org, void *targets) {
    add_target(targets, JSON_STRING(org, "metadata", "namespace"),
               JSON_STRING(org, "metadata", "name"));
}

Json *targets_of(const Scope *scope, Error *error) {
    AUTO(json_free) Json *targets = json_empty_array();
    for (int i = 0; i < scope->org_count; i++)
        if (!json_find(targets, "org", scope->orgs[i]))
            add_target(targets, scope->namespace, scope->orgs[i]);
    const ApiList list = {&KUBE_ORGS, scope->only_namespace, scope->selector, NULL, take_org,
                          targets};
    if (scope->selector && !api_list(scope->kube, &list, error))
        return NULL;
    if (json_count(targets))
        return TAKE(targets);
    TEXT_PRINT(error->message, "no org in %s%s matches \"%s\"",
               scope->only_namespace ? "namespace " : "any namespace",
               text_or(scope->only_namespace, ""), scope->selector);
    return NULL;
}
