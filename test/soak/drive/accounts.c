#include "accounts.h"

#include "api_writes.h"

#define RBAC "rbac.authorization.k8s.io/v1"

static const KubeResource SERVICE_ACCOUNTS = {"/api/v1", "serviceaccounts"},
                          ROLES = {"/apis/" RBAC, "roles"},
                          ROLE_BINDINGS = {"/apis/" RBAC, "rolebindings"};

static Json *tokens; /* by org */

static void keep_token(const char *org, Json *answer) {
    if (!tokens)
        tokens = json_empty_object();
    json_set(tokens, org, json_string(JSON_STRING(answer, "status", "token")));
}

void account_create(const char *org) {
    api_write((ApiWrite){KUBE_APPLY, &SERVICE_ACCOUNTS, .name = org},
              "{'apiVersion': 'v1', 'kind': 'ServiceAccount'}");
    api_write((ApiWrite){KUBE_APPLY, &ROLES, .name = org},
              "{'apiVersion': '" RBAC "', 'kind': 'Role', 'rules': [{'apiGroups': ['hotpool.dev'],"
              " 'resources': ['orgs/ready', 'orgs/sessions'], 'resourceNames': ['%s'],"
              " 'verbs': ['*']}]}",
              org);
    api_write((ApiWrite){KUBE_APPLY, &ROLE_BINDINGS, .name = org},
              "{'apiVersion': '" RBAC "', 'kind': 'RoleBinding',"
              " 'roleRef': {'kind': 'Role', 'name': '%s'},"
              " 'subjects': [{'kind': 'ServiceAccount', 'name': '%s'}]}",
              org, org);
    api_write((ApiWrite){KUBE_CREATE, &SERVICE_ACCOUNTS, .name = org, .subresource = "token",
                         .done = keep_token},
              "{'spec': {'audiences': ['hotpool'], 'expirationSeconds': 604800}}");
}

const char *account_token(const char *org) {
    return JSON_STRING(tokens, org);
}
