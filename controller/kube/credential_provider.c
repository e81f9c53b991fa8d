/* A credential is renewed on use, once `renew_at` has passed, and calls go on with the old one
 * meanwhile. They wait only when there is none: at first, after its expiry, and after a 401. */
#include "kube/credential_provider.h"

#include "base/log.h"
#include "kube/exec_plugin.h"

enum {
    FILE_LIFETIME = 10 * SECOND,
    RENEW_AHEAD = MINUTE,
    PLUGIN_PAUSE = SECOND, /* between two runs */
};

struct CredentialProvider {
    KubeConfig *config;
    CredentialRefreshed *settled;
    void *context;
    char *header, *certificate, *key;
    unsigned serial;
    Millis renew_at, expires_at, rested_at;
    Timer *renewal;
    ExecRun *plugin;
};

static bool adopt(CredentialProvider *identity, const char *token, const char *certificate,
                  const char *key, Error *error) {
    bool same_pair =
        text_equal(certificate, identity->certificate) && text_equal(key, identity->key);
    AUTO(free) char *header = token ? bearer_header_new(token, error) : NULL;
    if ((token && !header) || (!same_pair && !check_key_pair_pem(certificate, key, error)))
        return false;
    text_replace(&identity->header, header);
    text_replace(&identity->certificate, certificate);
    text_replace(&identity->key, key);
    identity->serial++;
    return true;
}

static bool has_files(const KubeConfig *config) {
    return config->token.path || config->certificate.path || config->key.path;
}

/* A file that is being replaced may be missing or half written, so the last good content stays. */
static void reload_files(CredentialProvider *identity) {
    KubeConfig *config = identity->config;
    Error error;
    bool read = data_or_file_reload(&config->token, &error) &&
                data_or_file_reload(&config->certificate, &error) &&
                data_or_file_reload(&config->key, &error);
    if (!adopt(identity, config->token.text, config->certificate.text, config->key.text, &error) ||
        !read)
        LOG_WARN("cannot reload the credential", "error", error.message);

    DataOrFile ca = {.path = config->ca.path};
    if (data_or_file_reload(&ca, &error) && ca.text && !text_equal(ca.text, config->ca.text) &&
        check_ca_pem(ca.text, &error))
        text_replace(&config->ca.text, ca.text);
    free(ca.text);
    identity->expires_at = NEVER;
    identity->renew_at = clock_steady() + FILE_LIFETIME;
}

static bool adopt_status(CredentialProvider *identity, Json *status, Error *error) {
    const char *token = text_or(JSON_STRING(status, "token"), NULL);
    const char *certificate = text_or(JSON_STRING(status, "clientCertificateData"), NULL);
    const char *key = text_or(JSON_STRING(status, "clientKeyData"), NULL);
    const char *expiry = JSON_STRING(status, "expirationTimestamp");
    Millis expires = NEVER;
    if (!token && !certificate)
        return FAIL(error, "it gave neither a token nor a client certificate");
    if (expiry && !timestamp_parse(expiry, &expires))
        return FAIL(error, "expirationTimestamp \"%s\" is not an RFC 3339 time", expiry);
    if (!adopt(identity, token, certificate, key, error))
        return false;
    /* One that seems expired already is tried all the same: our clock may be the wrong one. */
    Millis lifetime = millis_max(expires - clock_wall(), PLUGIN_PAUSE);
    identity->expires_at = clock_steady() + lifetime;
    identity->renew_at = identity->expires_at - millis_min(lifetime / 2, RENEW_AHEAD);
    return true;
}

static void on_plugin_done(Json *status, const Error *cause, void *context) {
    CredentialProvider *identity = context;
    identity->plugin = NULL;
    identity->rested_at = clock_steady() + PLUGIN_PAUSE;
    Error error;
    if (status && adopt_status(identity, status, &error)) {
        identity->settled(NULL, identity->context);
        return;
    }
    if (!status)
        error = *cause;
    error_wrap(&error, "credential plugin %s",
               json_as_string(json_item(identity->config->exec.arguments, 0)));
    bool usable = clock_steady() < identity->expires_at;
    if (usable)
        LOG_WARN("cannot renew the credential yet", "error", error.message);
    identity->settled(usable ? NULL : error.message, identity->context);
}

static void renew(void *context) {
    CredentialProvider *identity = context;
    if (!identity->config->exec.arguments) {
        reload_files(identity);
        identity->settled(NULL, identity->context);
        return;
    }
    Error error;
    identity->plugin = exec_start(&identity->config->exec, on_plugin_done, identity, &error);
    if (!identity->plugin)
        on_plugin_done(NULL, &error, identity);
}

CredentialProvider *credential_provider_new(KubeConfig *config, CredentialRefreshed *settled,
                                            void *context) {
    CredentialProvider *identity =
        NEW(CredentialProvider, .config = config, .settled = settled, .context = context);
    identity->renewal = timer_new(renew, identity);
    if (!config->exec.arguments)
        reload_files(identity);
    return identity;
}

void credential_provider_free(CredentialProvider *identity) {
    if (!identity)
        return;
    exec_cancel(identity->plugin);
    timer_free(identity->renewal);
    free(identity->header);
    free(identity->certificate);
    free(identity->key);
    free(identity);
}

bool credential_provider_get(CredentialProvider *identity, Credential *credential) {
    const KubeConfig *config = identity->config;
    Millis now = clock_steady();
    if (now >= identity->renew_at && !identity->plugin)
        timer_start_within(identity->renewal, identity->rested_at - now);
    *credential = (Credential){
        .header = identity->header,
        .serial = identity->serial,
        .transport = {.ca = config->ca.text,
                      .certificate = identity->certificate,
                      .key = identity->key,
                      .server_name = config->server_name,
                      .proxy = config->proxy,
                      .insecure = config->insecure},
    };
    return now < identity->expires_at;
}

bool credential_provider_invalidate(CredentialProvider *identity, unsigned serial) {
    if (!identity->config->exec.arguments && !has_files(identity->config))
        return false;
    if (serial == identity->serial)
        identity->expires_at = identity->renew_at = 0;
    return true;
}
