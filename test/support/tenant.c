#include "support/tenant.h"

#include "base/crypto.h"
#include "base/pem.h"
#include "support/harness.h"

#include <openssl/ecdsa.h>

#define ROLES ((TestKind){"rbac.authorization.k8s.io/v1", "Role", "roles"})
#define BINDINGS ((TestKind){"rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings"})

enum {
    P256_SIZE = 32
};

DEFINE_AUTO(EVP_MD_CTX, EVP_MD_CTX_free)
DEFINE_AUTO(ECDSA_SIG, ECDSA_SIG_free)

Server *guarded_shim_start(const ServerOptions *options) {
    ServerOptions guarded = options ? *options : (ServerOptions){0};
    guarded.flags = WORDS("--auth", "kubernetes");
    return shim_start(&guarded);
}

/* Each role has a rule that means nothing, by which to see whether its binding is in force. */
static bool is_bound(const char *name) {
    Call *review =
        api_call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews",
                 str("{'spec': {'user': 'system:serviceaccount:%s:%s', 'resourceAttributes': "
                     "{'namespace': '%s', 'group': 'test', 'resource': 'markers', 'verb': 'get'}}}",
                     test_namespace(), name, test_namespace()));
    return JSON_BOOL(ASSERT_STATUS(review, 201)->json, "status", "allowed");
}

const char *tenant_create_with(const char *name, const char *rule) {
    api_create(SERVICE_ACCOUNTS, name, NULL);
    api_create(ROLES, name,
               str("{'rules': [{'apiGroups': ['hotpool.dev'], %s},"
                   " {'apiGroups': ['test'], 'resources': ['markers'], 'verbs': ['get']}]}",
                   rule));
    api_create(BINDINGS, name,
               str("{'roleRef': {'kind': 'Role', 'name': '%s'},"
                   " 'subjects': [{'kind': 'ServiceAccount', 'name': '%s'}]}",
                   name, name));
    EVENTUALLY(is_bound(name));
    return tenant_token(name, "hotpool");
}

const char *tenant_create(const char *name) {
    return tenant_create_with(name, str("'resources': ['orgs/ready', 'orgs/sessions'], "
                                        "'resourceNames': ['%s'], 'verbs': ['*']",
                                        name));
}

const char *tenant_token(const char *name, const char *audience) {
    Call *call = api_call("POST", api_path(SERVICE_ACCOUNTS, str("%s/token", name)),
                          audience ? str("{'spec': {'audiences': ['%s']}}", audience) : "{}");
    return JSON_STRING(ASSERT_STATUS(call, 201)->json, "status", "token");
}

void tenant_revoke(const char *name) {
    api_delete(BINDINGS, name);
    EVENTUALLY(!is_bound(name));
}

static const char *encoded(const void *data, size_t size) {
    return scratch_keep(base64_encode(data, size, BASE64_URL), free);
}

static const char *es256_signature(const char *content) {
    static EVP_PKEY *key;
    if (!key)
        key = pem_read_private_key(file_text(cluster_path("service-accounts.key")), &(Error){0});
    unsigned char der[3 * P256_SIZE], pair[2 * P256_SIZE];
    size_t size = sizeof der;
    AUTO(EVP_MD_CTX_free) EVP_MD_CTX *signer = EVP_MD_CTX_new();
    if (EVP_DigestSignInit(signer, NULL, EVP_sha256(), NULL, key) != 1 ||
        EVP_DigestSign(signer, der, &size, (const unsigned char *)content, strlen(content)) != 1)
        fail_test("cannot sign with the cluster's key: %s", openssl_take_error());
    const unsigned char *next = der;
    AUTO(ECDSA_SIG_free) ECDSA_SIG *signature = d2i_ECDSA_SIG(NULL, &next, (long)size);
    BN_bn2binpad(ECDSA_SIG_get0_r(signature), pair, P256_SIZE);
    BN_bn2binpad(ECDSA_SIG_get0_s(signature), pair + P256_SIZE, P256_SIZE);
    return encoded(pair, sizeof pair);
}

const char *token_altered(const char *token, const char *claims) {
    const char *payload = strchr(token, '.') + 1;
    AUTO(free)
    char *text = base64_decode(str("%.*s", (int)strcspn(payload, "."), payload), NULL, BASE64_URL);
    AUTO(json_free) Json *all = json_parse_trusted(text);
    Json *changes = scratch_json(str("{%s}", claims));
    json_object_object_foreach(changes, key, value)
        json_set(all, key, json_object_get(value));
    const char *altered = json_text(all);
    const char *content =
        str("%.*s%s", (int)(payload - token), token, encoded(altered, strlen(altered)));
    return str("%s.%s", content, es256_signature(content));
}

Call *call_as(const char *token, const Server *shim, const char *method, const char *org,
              const char *path) {
    return CALL_START(.method = method, .url = shim_url(shim, org, path), .token = token,
                      .ca = shim->ca);
}

int ready_status_as(const char *token, const Server *shim, const char *org) {
    return call_wait(call_as(token, shim, "GET", org, "ready"))->status;
}
