#include "plugin/shim_flags.h"

#include "base/duration.h"
#include "model/meta.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <string.h>

#define DEFAULT_ACCOUNT "hotpool-cli"

/* The API's limit on `timeout`. */
#define LONGEST_WAIT HOUR

DEFINE_AUTO(CURLU, curl_url_cleanup)
DEFINE_AUTO(char, curl_free)

static struct { const char *account, *server, *ca, *server_name; } given;

const Flag SHIM_FLAGS[] = {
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

static void parse_server(ShimFlags *flags, const Command *command) {
    const char *server = given.server;
    AUTO(curl_url_cleanup) CURLU *url = allocated(curl_url());
    AUTO(curl_free) char *host = NULL;
    flags->tls = text_after(server, "https://");
    if ((!flags->tls && !text_after(server, "http://")) || strpbrk(server, "?#") ||
        curl_url_set(url, CURLUPART_URL, server, 0) || curl_url_get(url, CURLUPART_HOST, &host, 0))
        flags_usage_error(command, "--server takes a URL such as https://HOST:PORT, not \"%s\"",
                          server);
    if (!flags->tls && !is_loopback(host))
        flags_usage_error(
            command, "--server: a shim speaks plain HTTP on loopback only, and not at %s", host);
    size_t length = strlen(server);
    flags->server = text_format("%.*s", (int)length - (server[length - 1] == '/'), server);
}

static void parse_account(ShimFlags *flags, const Scope *scope, const Command *command) {
    const char *account = text_or(given.account, DEFAULT_ACCOUNT), *slash = strchr(account, '/');
    flags->account = text_copy(slash ? slash + 1 : account);
    flags->account_namespace =
        slash ? text_format("%.*s", (int)(slash - account), account) : text_copy(scope->namespace);
    if (!text_is_name(flags->account, 253) || !text_is_name(flags->account_namespace, NAME_LIMIT))
        flags_usage_error(command, "--service-account takes NAME or NAMESPACE/NAME, not \"%s\"",
                          account);
}

ShimFlags shim_flags_parse(const Scope *scope, const Command *command) {
    ShimFlags flags = {
        .tls = true, .ca_file = given.ca, .server_name = text_copy(given.server_name)};
    if (text_or(given.server, NULL))
        parse_server(&flags, command);
    else if (!flags.server_name)
        flags.server_name = text_format("hotpool-shim.%s.svc", scope->system_namespace);
    if (flags.tls || given.account)
        parse_account(&flags, scope, command);
    return flags;
}

Millis shim_flags_parse_timeout(const Command *command, const char *text) {
    Millis timeout;
    Error error;
    if (!duration_parse(text, &timeout, &error))
        flags_usage_error(command, "--timeout: %s", error.message);
    if (!timeout || timeout > LONGEST_WAIT)
        flags_usage_error(command, "--timeout: %s is not between 1ms and %s", text,
                          duration_format(LONGEST_WAIT).text);
    return timeout;
}

void shim_flags_clear(ShimFlags *flags) {
    free(flags->server);
    free(flags->server_name);
    free(flags->account_namespace);
    free(flags->account);
}
