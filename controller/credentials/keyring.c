#include "credentials/keyring.h"

#include "base/log.h"
#include "credentials/watched_object.h"

struct Keyring {
    WatchedObject *secret;
    TokenKey *key;
    bool synced;
    Callback *changed;
    void *context;
};

/* Returns whether the key is another one now. */
static bool load_key(Keyring *keyring) {
    Error error;
    AUTO(token_key_free)
    TokenKey *key =
        token_key_from_private_pem(watched_object_text(keyring->secret, SIGNING_KEY_ENTRY), &error);
    if (!key) {
        LOG_ERROR("the signing key is unusable", "secret", SIGNING_KEY_SECRET, "entry",
                  SIGNING_KEY_ENTRY, "error", error.message);
        return false;
    }
    if (keyring->key && text_equal(token_key_public_pem(key), token_key_public_pem(keyring->key)))
        return false;
    token_key_free(keyring->key);
    keyring->key = TAKE(key);
    LOG_INFO("signing key loaded", "secret", SIGNING_KEY_SECRET);
    return true;
}

static void on_secret_changed(void *context) {
    Keyring *keyring = context;
    bool replaced = watched_object_exists(keyring->secret) && load_key(keyring);
    bool first = !keyring->synced;
    keyring->synced = true;
    if ((first || replaced) && keyring->changed)
        keyring->changed(keyring->context);
}

Keyring *keyring_new(KubeClient *client, const char *namespace, Callback *changed, void *context) {
    Keyring *keyring = NEW(Keyring, .changed = changed, .context = context);
    keyring->secret = watched_object_new(client, &KUBE_SECRETS, namespace, SIGNING_KEY_SECRET,
                                         on_secret_changed, keyring);
    return keyring;
}

void keyring_free(Keyring *keyring) {
    if (!keyring)
        return;
    watched_object_free(keyring->secret);
    token_key_free(keyring->key);
    free(keyring);
}

bool keyring_synced(const Keyring *keyring) {
    return keyring->synced;
}

const TokenKey *keyring_key(const Keyring *keyring) {
    return keyring->key;
}
