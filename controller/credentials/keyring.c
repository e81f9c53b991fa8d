/* Controllers of different namespaces may share the keyring's Secret, and each sees only its own
 * workers. So each keeps one entry in it, and readers take the keys of all entries. */
#include "credentials/keyring.h"

#include "base/crypto.h"
#include "base/log.h"
#include "credentials/watched_object.h"

enum {
    PRUNE_INTERVAL = 2 * SECOND /* only while an earlier key is kept */
};

struct Keyring {
    WatchedObject *signing_secret, *keyring_secret;
    KeySet keys;
    TokenKeyId current;
    Hex256 loaded; /* the hash of the entries that `keys` was last built from */
    bool synced;
    Callback *changed;
    void *context;

    /* For saving. */
    char *own_entry; /* NULL unless this process saves */
    KeyFilter *is_trusted;
    void *is_trusted_context;
    Timer *save;
};

/* Returns whether the key is another one now. */
static bool load_current_key(Keyring *keyring) {
    Error error;
    AUTO(token_key_free)
    TokenKey *key = token_key_from_private_pem(
        watched_object_text(keyring->signing_secret, SIGNING_KEY_ENTRY), &error);
    if (!key) {
        LOG_ERROR("the signing key is unusable", "secret", SIGNING_KEY_SECRET, "entry",
                  SIGNING_KEY_ENTRY, "error", error.message);
        return false;
    }
    if (text_equal(token_key_id(key)->text, keyring->current.text))
        return false;
    AUTO(free) char *pem = token_key_private_pem(key);
    (void)key_set_add_pem(&keyring->keys, pem, &error);
    keyring->current = *token_key_id(key);
    LOG_INFO("signing key loaded", "secret", SIGNING_KEY_SECRET);
    return true;
}

static void load_saved_keys(Keyring *keyring) {
    AUTO(json_free) Json *entries = watched_object_entries(keyring->keyring_secret);
    const Hex256 hash = sha256_hex(json_text(entries));
    if (text_equal(hash.text, keyring->loaded.text))
        return;
    keyring->loaded = hash;

    Error error;
    AUTO(free)
    char *current = keyring_key(keyring) ? token_key_private_pem(keyring_key(keyring)) : NULL;
    key_set_clear(&keyring->keys);
    json_object_object_foreach(entries, entry, pem)
        if (!key_set_add_pem(&keyring->keys, text_or(json_as_string(pem), ""), &error))
            LOG_ERROR("a saved signing key is unusable", "secret", KEYRING_SECRET, "entry", entry,
                      "error", error.message);
    (void)key_set_add_pem(&keyring->keys, text_or(current, ""), &error);
}

static void report_change(Keyring *keyring, bool replaced) {
    timer_start(keyring->save, 0);
    bool was_synced = keyring->synced;
    keyring->synced = watched_object_synced(keyring->signing_secret) &&
                      watched_object_synced(keyring->keyring_secret);
    if (keyring->synced && (replaced || !was_synced))
        keyring->changed(keyring->context);
}

static void on_signing_secret_changed(void *context) {
    Keyring *keyring = context;
    report_change(keyring,
                  watched_object_exists(keyring->signing_secret) && load_current_key(keyring));
}

/* If the Secret is deleted, its keys stay in memory, and the leader saves them again. */
static void on_keyring_secret_changed(void *context) {
    Keyring *keyring = context;
    if (watched_object_exists(keyring->keyring_secret))
        load_saved_keys(keyring);
    report_change(keyring, false);
}

static bool is_needed(const TokenKeyId *id, void *context) {
    const Keyring *keyring = context;
    return text_equal(id->text, keyring->current.text) ||
           keyring->is_trusted(id, keyring->is_trusted_context);
}

static void save(void *context) {
    Keyring *keyring = context;
    if (!keyring->own_entry || !keyring_key(keyring) ||
        !watched_object_writable(keyring->keyring_secret))
        return;
    if (keyring->keys.count > 1)
        timer_start(keyring->save, PRUNE_INTERVAL);
    AUTO(free) char *pem = key_set_pem(&keyring->keys, is_needed, keyring);
    if (text_equal(pem, watched_object_text(keyring->keyring_secret, keyring->own_entry)))
        return;
    Json *entries = watched_object_entries(keyring->keyring_secret);
    json_set(entries, keyring->own_entry, json_string(pem));
    watched_object_write(keyring->keyring_secret, entries);
}

Keyring *keyring_new(KubeClient *client, const char *namespace, Callback *changed, void *context) {
    Keyring *keyring = NEW(Keyring, .changed = changed, .context = context);
    keyring->save = timer_new(save, keyring);
    keyring->signing_secret = watched_object_new(
        client, &KUBE_SECRETS, namespace, SIGNING_KEY_SECRET, on_signing_secret_changed, keyring);
    keyring->keyring_secret = watched_object_new(client, &KUBE_SECRETS, namespace, KEYRING_SECRET,
                                                 on_keyring_secret_changed, keyring);
    return keyring;
}

void keyring_free(Keyring *keyring) {
    if (!keyring)
        return;
    watched_object_free(keyring->signing_secret);
    watched_object_free(keyring->keyring_secret);
    key_set_clear(&keyring->keys);
    timer_free(keyring->save);
    free(keyring->own_entry);
    free(keyring);
}

bool keyring_synced(const Keyring *keyring) {
    return keyring->synced;
}

const TokenKey *keyring_key(const Keyring *keyring) {
    return key_set_find(&keyring->keys, &keyring->current);
}

const TokenKey *keyring_key_for(const Keyring *keyring, const TokenKeyId *id) {
    const TokenKey *key = key_set_find(&keyring->keys, id);
    return key || keyring_is_empty(keyring) ? key : keyring->keys.keys[0];
}

bool keyring_is_empty(const Keyring *keyring) {
    return keyring->keys.count == 0;
}

void keyring_start_saving(Keyring *keyring, const char *worker_namespace, KeyFilter *is_trusted,
                          void *context) {
    /* No namespace has a dot in its name. */
    text_replace(&keyring->own_entry, text_or(worker_namespace, "all.namespaces"));
    keyring->is_trusted = is_trusted;
    keyring->is_trusted_context = context;
    timer_start(keyring->save, 0);
}

void keyring_stop_saving(Keyring *keyring) {
    free(TAKE(keyring->own_entry));
}
