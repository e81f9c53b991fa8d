#include "fleet/fleet.h"
#include "model/keys.h"
#include "plugin/api.h"
#include "plugin/targets.h"
#include "plugin/terminal.h"

static bool restart_org(const Scope *scope, Json *target, Error *error) {
    const char *namespace = JSON_STRING(target, "namespace"), *name = JSON_STRING(target, "org");
    Json *now = json_string(timestamp_format(clock_wall()).text);
    AUTO(json_free)
    Json *patch = JSON_OBJECT(
        {"metadata", JSON_OBJECT({"annotations", JSON_OBJECT({ANNOTATION_RESTARTED_AT, now})})});
    const KubeRequest request = {.verb = KUBE_PATCH,
                                 .resource = &KUBE_ORGS,
                                 .namespace = namespace,
                                 .name = name,
                                 .body = patch};
    AUTO(json_free) Json *org = api_call(scope->kube, request, error).object;
    if (!org)
        return FAIL_WITHIN(error, "namespace \"%s\"", namespace);
    printf("org." HOTPOOL_GROUP "/%s restarted\n", name);
    return true;
}

static int restart(const Scope *scope) {
    Error error;
    AUTO(json_free) Json *targets = targets_of(scope, &error);
    if (!targets)
        return print_error(&error);
    int status = EXIT_SUCCESS;
    JSON_FOREACH(target, targets)
        if (!restart_org(scope, target, &error))
            status = print_error(&error);
    return status;
}

const Subcommand RESTART = {
    .word = "restart",
    .operands = OPERANDS_SOME_OR_SELECTOR,
    .command = {.name = "kubectl hotpool restart",
                .summary = "Gives an org a new version, by setting " ANNOTATION_RESTARTED_AT
                           ". Sessions finish,\nbut no old worker gets another, so the next "
                           "request is cold unless the org is warmed.",
                .operands = "ORG... | -l SELECTOR",
                .examples = "  # Pick up a rotated Secret\n"
                            "  kubectl hotpool restart acme && kubectl hotpool warm acme\n",
                .flags = (const Flag *const[]){SELECTION_FLAGS, SCOPE_FLAGS, NULL}},
    .run = restart,
};
