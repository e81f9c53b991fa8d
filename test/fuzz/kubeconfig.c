#include "fuzz.h"

#include "base/log.h"
#include "kube/config_private.h"

/* Random input must not choose files to read. */
static void forget_path(Json *entries, const char *field) {
    if (!entries)
        return;
    json_object_object_foreach(entries, name, entry) {
        (void)name;
        assert(text_or(JSON_STRING(entry, field), "/")[0] == '/');
        json_object_object_del(entry, field);
    }
}

static void check_settings(const KubeConfig *config) {
    bool secure = text_after(config->server, "https://");
    assert(secure || text_after(config->server, "http://"));
    assert(!strpbrk(config->server, "\r\n?#") && config->server[strlen(config->server) - 1] != '/');
    assert(secure || (!config->token.text && !config->key.text && !config->exec.arguments));
    assert(!config->insecure || !config->ca.text);
    assert(!config->namespace || text_is_name(config->namespace, 63));
    AUTO(free)
    char *header = config->token.text ? bearer_header_new(config->token.text, &(Error){""}) : NULL;
    assert(!config->token.text || (header && !strpbrk(header, "\r\n")));
    JSON_FOREACH(argument, config->exec.arguments)
        assert(json_as_string(argument));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    log_configure(LOG_LEVEL_ERROR, LOG_FORMAT_TEXT);
    Error error = {""};
    AUTO(json_free) Json *merged = json_empty_object();
    if (!kubeconfig_merge(merged, (const char *)data, size, "/folder", &error)) {
        assert(error.message[0]);
        return 0;
    }
    /* The first file to define a name wins, so the same file again changes nothing. */
    AUTO(free) char *once = text_copy(json_text(merged));
    bool again = kubeconfig_merge(merged, (const char *)data, size, "/elsewhere", &error);
    assert(again && text_equal(once, json_text(merged)));

    forget_path(JSON_AT(merged, "clusters"), "certificate-authority");
    forget_path(JSON_AT(merged, "users"), "client-certificate");
    forget_path(JSON_AT(merged, "users"), "client-key");
    forget_path(JSON_AT(merged, "users"), "tokenFile");
    AUTO(kube_config_free) KubeConfig *config = memory_zeroed(1, sizeof *config);
    if (kubeconfig_select(merged, NULL, config, &error))
        check_settings(config);
    else
        assert(error.message[0]);
    return 0;
}
