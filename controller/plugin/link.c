#include "plugin/link.h"

#include "credentials/watched_object.h"
#include "kube/data_or_file.h"
#include "model/meta.h"
#include "plugin/api.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <string.h>

#define DEFAULT_ACCOUNT "hotpool-cli"

/* The shortest life that Kubernetes grants. */
#define TOKEN_LIFE (10 * MINUTE)

DEFINE_AUTO(CURLU, curl_url_cleanup)
DEFINE_AUTO(char, curl_free)

static const KubeResource SERVICE_ACCOUNTS = {"/api/v1", "serviceaccounts"};

static struct { const char *account, *server, *ca, *server_name; } given;

const Flag LINK_FLAGS[] = {
    {"service-account", "[NS/]NAME", "call the shim as this account (default: " DEFAULT_ACCOUNT ")",
     &given.account, 0},
    {"server", "URL", "the shim's address, instead of a port-forward", &given.server, 0},
    {"certificate-authority", "FILE", "the shim's CA, if not that in the ConfigMap hotpool-ca",
     &given.ca, 0},
    {"tls-server-name", "NAME", "the name in the shim's certificate", &given.server_name, 0},
    {0},
};

static bool is_loopback(const char *host) {
    struct in_addr address;
    return text_equal(host, "localhost") || text_equal(host, "[::1]") ||
           (inet_pton(AF_INET, host, &address) && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

/* Returns whether it speaks TLS. */
static bool take_server(Link *link, const Command *command) {
    AUTO(curl_url_cleanup) CURLU *url = allocated(curl_url());
    AUTO(curl_free) char *host = NULL;
    bool secure = text_after(link->server, "https://");
    if ((!secure && !text_after(link->server, "http://")) || strpbrk(link->server, "?#") ||
        curl_url_set(url, CURLUPART_URL, link->server, 0) ||
        curl_url_get(url, CURLUPART_HOST, &host, 0))
        flags_usage_error(command, "--server takes a URL such as https://HOST:PORT, not \"%s\"",
                          link->server);
    if (!secure && !is_loopback(host))
        flags_usage_error(
            command, "--server: a shim speaks plain HTTP on loopback only, and not at %s", host);
    size_t length = strlen(link->server);
    link->url = text_format("%.*s", (int)length - (link->server[length - 1] == '/'), link->server);
    return secure;
}

static void take_account(Link *link, const Command *command) {
    const char *account = text_or(given.account, DEFAULT_ACCOUNT), *slash = strchr(account, '/');
    link->account = text_copy(slash ? slash + 1 : account);
    link->account_namespace = slash ? text_format("%.*s", (int)(slash - account), account)
                                    : text_copy(link->scope->namespace);
    if (!text_is_name(link->account, 253) || !text_is_name(link->account_namespace, NAME_LIMIT))
        flags_usage_error(command, "--service-account takes NAME or NAMESPACE/NAME, not \"%s\"",
                          account);
}

/* A shim that has a certificate of a public CA may have no ConfigMap. */
static bool load_ca(Link *link, const char *namespace, Error *error) {
    if (given.ca)
        return ((link->ca = read_small_file(given.ca, NULL, error)) &&
                check_ca_pem(link->ca, error)) ||
               FAIL_WITHIN(error, "--certificate-authority");
    const ApiAnswer answer =
        api_get(link->scope->kube, &KUBE_CONFIG_MAPS, namespace, AUTHORITY_CONFIG_MAP, error);
    link->ca = text_copy(JSON_STRING(answer.object, "data", AUTHORITY_ENTRY));
    json_free(answer.object);
    if (answer.outcome == KUBE_NOT_FOUND && !link->server)
        return FAIL(error,
                    "namespace \"%s\" has no ConfigMap " AUTHORITY_CONFIG_MAP
                    ", which hotpool puts beside each pool; is it the right namespace?",
                    namespace);
    return answer.outcome == KUBE_OK || answer.outcome == KUBE_NOT_FOUND ||
           FAIL_WITHIN(error, "the shim's CA");
}

Link *link_new(const Scope *scope, const Command *command, const char *namespace, Error *error) {
    AUTO(link_free)
    Link *link = NEW(Link, .scope = scope, .server = text_or(given.server, NULL),
                     .server_name = text_copy(given.server_name), .token_at = -NEVER);
    bool secure = !link->server || take_server(link, command);
    if (!link->server && !link->server_name)
        link->server_name = text_format("hotpool-shim.%s.svc", scope->system_namespace);
    if (secure || given.account)
        take_account(link, command);
    return !secure || load_ca(link, namespace, error) ? TAKE(link) : NULL;
}

void link_free(Link *link) {
    port_forward_close(&link->forward);
    free(link->url);
    free(link->ca);
    free(link->server_name);
    free(link->account_namespace);
    free(link->account);
    free(link->authorization);
    free(link);
}

static bool renew_token(Link *link, Error *error) {
    AUTO(json_free)
    Json *body =
        JSON_OBJECT({"spec", JSON_OBJECT({"audiences", JSON_ARRAY(json_string("hotpool"))},
                                         {"expirationSeconds", json_int(TOKEN_LIFE / SECOND)})});
    const KubeRequest request = {.verb = KUBE_CREATE,
                                 .resource = &SERVICE_ACCOUNTS,
                                 .namespace = link->account_namespace,
                                 .name = link->account,
                                 .subresource = "token",
                                 .body = body};
    const ApiAnswer answer = api_call(link->scope->kube, request, error);
    AUTO(json_free) Json *granted = answer.object;
    if (answer.outcome == KUBE_NOT_FOUND)
        return FAIL(error,
                    "there is no service account \"%s\" in namespace \"%s\"; name one that may use "
                    "the org with --service-account",
                    link->account, link->account_namespace);
    if (!granted)
        return FAIL_WITHIN(error, "a token for service account \"%s\"", link->account);
    free(link->authorization);
    link->authorization = text_format("Authorization: Bearer %s",
                                      text_or(JSON_STRING(granted, "status", "token"), ""));
    link->token_at = clock_steady();
    return true;
}

bool link_prepare(Link *link, Error *error) {
    Millis age = clock_steady() - link->token_at;
    if (link->account && age > TOKEN_LIFE / 2 && !renew_token(link, error) && age > TOKEN_LIFE)
        return false;
    if (link->server || child_is_running(&link->forward.kubectl))
        return true;
    link->forward.port = 0;
    link->generation++;
    if (!port_forward_open(&link->forward, link->scope, link->scope->system_namespace,
                           "service/hotpool-shim", "443", error))
        return false;
    free(link->url);
    link->url = text_format("https://127.0.0.1:%u", link->forward.port);
    return true;
}

void link_note_break(Link *link, unsigned generation) {
    if (generation == link->generation)
        port_forward_close(&link->forward);
}

void link_note_stale_token(Link *link) {
    link->token_at = -NEVER;
}
