/* A credential is renewed on use, once `renew_at` has passed, and calls go on with the old one
 * meanwhile. They wait only when there is none: at first, after its expiry, and after a 401. */
#include "kube/credential_provider.h"

#include "base/log.h"
#include "kube/exec_plugin.h"

enum {
    FILE_LIFETIME = 10 * SECOND,
    RENEW_AHEAD = MINUTE,
    MIN_PLUGIN_INTERVAL = SECOND, /* between two runs */
};

struct CredentialProvider {
    KubeConfig *config;
    CredentialRefreshed *refreshed;
    void *context;
    char *header, *certificate, *key;
    unsigned serial;
    Millis renew_at, expires_at, next_run_at;
    Timer *renewal;
    ExecRun *plugin;
};

static bool set_credential(CredentialProvider *provider, const char *token, const char *certificate,
                           const char *key, Error *error) {
    bool same_pair =
        text_equal(certificate, provider->certificate) && text_equal(key, provider->key);
    AUTO(free) char *header = token ? bearer_header_new(token, error) : NULL;
    if ((token && !header) || (!same_pair && !check_key_pair_pem(certificate, key, error)))
        return false;
    text_replace(&provider->header, header);
    text_replace(&provider->certificate, certificate);
    text_replace(&provider->key, key);
    provider->serial++;
    return true;
}

static bool has_files(const KubeConfig *config) {
    return config->token.path || config->certificate.path || config->key.path;
}

/* A file that is being replaced may be missing or half written, so the last good content stays. */
static void reload_files(CredentialProvider *provider) {
    KubeConfig *config = provider->config;
    Error error;
    bool read = data_or_file_reload(&config->token, &error) &&
                data_or_file_reload(&config->certificate, &error) &&
                data_or_file_reload(&config->key, &error);
    if (!set_credential(provider, config->token.text, config->certificate.text, config->key.text,
                        &error) ||
        !read)
        LOG_WARN("cannot reload the credential", "error", error.message);

    DataOrFile ca = {.path = config->ca.path};
    if (data_or_file_reload(&ca, &error) && ca.text && !text_equal(ca.text, config->ca.text) &&
        check_ca_pem(ca.text, &error))
        text_replace(&config->ca.text, ca.text);
    free(ca.text);
    provider->expires_at = NEVER;
    provider->renew_at = clock_steady() + FILE_LIFETIME;
}

static bool set_from_status(CredentialProvider *provider, Json *status, Error *error) {
    const char *token = text_or(JSON_STRING(status, "token"), NULL);
    const char *certificate = text_or(JSON_STRING(status, "clientCertificateData"), NULL);
    const char *key = text_or(JSON_STRING(status, "clientKeyData"), NULL);
    const char *expiry = JSON_STRING(status, "expirationTimestamp");
    Millis expires = NEVER;
    if (!token && !certificate)
        return FAIL(error, "it gave neither a token nor a client certificate");
    if (expiry && !timestamp_parse(expiry, &expires))
        return FAIL(error, "expirationTimestamp \"%s\" is not an RFC 3339 time", expiry);
    if (!set_credential(provider, token, certificate, key, error))
        return false;
    /* One that seems expired already is tried all the same: our clock may be the wrong one. */
    Millis lifetime = millis_max(expires - clock_wall(), MIN_PLUGIN_INTERVAL);
    provider->expires_at = clock_steady() + lifetime;
    provider->renew_at = provider->expires_at - millis_min(lifetime / 2, RENEW_AHEAD);
    return true;
}

static void on_plugin_done(Json *status, const Error *cause, void *context) {
    CredentialProvider *provider = context;
    provider->plugin = NULL;
    provider->next_run_at = clock_steady() + MIN_PLUGIN_INTERVAL;
    Error error;
    if (status && set_from_status(provider, status, &error)) {
        provider->refreshed(NULL, provider->context);
        return;
    }
    if (!status)
        error = *cause;
    error_wrap(&error, "credential plugin %s",
               json_as_string(json_item(provider->config->exec.arguments, 0)));
    bool usable = clock_steady() < provider->expires_at;
    if (usable)
        LOG_WARN("cannot renew the credential yet", "error", error.message);
    provider->refreshed(usable ? NULL : error.message, provider->context);
}

static void renew(void *context) {
    CredentialProvider *provider = context;
    if (!provider->config->exec.arguments) {
        reload_files(provider);
        provider->refreshed(NULL, provider->context);
        return;
    }
    Error error;
    provider->plugin = exec_start(&provider->config->exec, on_plugin_done, provider, &error);
    if (!provider->plugin)
        on_plugin_done(NULL, &error, provider);
}

CredentialProvider *credential_provider_new(KubeConfig *config, CredentialRefreshed *refreshed,
                                            void *context) {
    CredentialProvider *provider =
        NEW(CredentialProvider, .config = config, .refreshed = refreshed, .context = context);
    provider->renewal = timer_new(renew, provider);
    if (!config->exec.arguments)
        reload_files(provider);
    return provider;
}

void credential_provider_free(CredentialProvider *provider) {
    if (!provider)
        return;
    exec_cancel(provider->plugin);
    timer_free(provider->renewal);
    free(provider->header);
    free(provider->certificate);
    free(provider->key);
    free(provider);
}

bool credential_provider_get(CredentialProvider *provider, Credential *credential) {
    const KubeConfig *config = provider->config;
    Millis now = clock_steady();
    if (now >= provider->renew_at && !provider->plugin)
        timer_start_within(provider->renewal, provider->next_run_at - now);
    *credential = (Credential){
        .header = provider->header,
        .serial = provider->serial,
        .transport = {.ca = config->ca.text,
                      .certificate = provider->certificate,
                      .key = provider->key,
                      .server_name = config->server_name,
                      .proxy = config->proxy,
                      .insecure = config->insecure},
    };
    return now < provider->expires_at;
}

bool credential_provider_invalidate(CredentialProvider *provider, unsigned serial) {
    if (!provider->config->exec.arguments && !has_files(provider->config))
        return false;
    if (serial == provider->serial)
        provider->expires_at = provider->renew_at = 0;
    return true;
}
