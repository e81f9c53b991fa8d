/* News of an object comes from the watch, from lists and from this process's own calls, in any
 * order. The higher resourceVersion wins, with one exception. A list is a consistent read, so it
 * overrules whatever was known before it began, even a higher version: that is how the table
 * follows an etcd that was restored from a backup. */
#include "kube/store.h"

#include "base/collections.h"

enum {
    MAX_KEY = 64 + 254, /* a namespace, a slash, a name and a NUL */
};

typedef struct Entry {
    void *value;
    uint64_t version;
    unsigned listed_in;  /* the last round whose list had it */
    unsigned learned_in; /* the last round in which it was offered or forgotten */
    bool gone;           /* forgotten; the entry stays to fend off the watch's late events */
    UT_hash_handle hh;
    char text[]; /* the key, then the UID */
} Entry;

typedef struct Key {
    char text[MAX_KEY + 1];
} Key;

static Key key_of(const char *namespace, const char *name) {
    Key key;
    TEXT_PRINT(key.text, "%s/%s", text_or(namespace, ""), name);
    return key;
}

static Key key_of_object(Json *object) {
    Json *metadata = JSON_AT(object, "metadata");
    return key_of(JSON_STRING(metadata, "namespace"), JSON_STRING(metadata, "name"));
}

static Entry *find(const Store *store, Key key) {
    Entry *entry;
    HASH_FIND_STR(store->entries, key.text, entry);
    return entry;
}

static bool has_uid(const Entry *entry, const char *uid) {
    return entry && text_equal(entry->text + entry->hh.keylen + 1, uid);
}

static const char *uid_of(Json *object) {
    return JSON_STRING(object, "metadata", "uid");
}

static void drop_value(Store *store, Entry *entry) {
    void *value = TAKE(entry->value);
    if (value)
        store->handlers.removed(value, store->handlers.context);
}

static void drop(Store *store, Entry *entry) {
    HASH_DEL(store->entries, entry);
    drop_value(store, entry);
    free(entry);
}

static Entry *insert(Store *store, Json *object) {
    Key key = key_of_object(object);
    size_t key_length = strlen(key.text), uid_length = strlen(uid_of(object));
    Entry *entry = memory_zeroed(1, sizeof *entry + key_length + uid_length + 2);
    memcpy(entry->text, key.text, key_length);
    memcpy(entry->text + key_length + 1, uid_of(object), uid_length);
    HASH_ADD_KEYPTR(hh, store->entries, entry->text, key_length, entry);
    return entry;
}

/* `entry` is what the table has under the object's name, if anything. */
static Entry *put(Store *store, Entry *entry, Json *object) {
    if (!has_uid(entry, uid_of(object))) {
        if (entry)
            drop(store, entry);
        entry = insert(store, object);
    }
    entry->version = kube_object_version(object);
    if (!entry->gone)
        entry->value = store->handlers.updated(entry->value, object, store->handlers.context);
    return entry;
}

uint64_t kube_object_version(Json *object) {
    return strtoull(text_or(JSON_STRING(object, "metadata", "resourceVersion"), ""), NULL, 10);
}

bool store_accepts(Json *object) {
    return JSON_STRING(object, "metadata", "name") && uid_of(object) && kube_object_version(object);
}

void store_begin_list(Store *store) {
    store->round++;
}

void store_listed(Store *store, Json *object) {
    Entry *entry = find(store, key_of_object(object));
    uint64_t version = kube_object_version(object);
    bool stands = false;
    if (entry && entry->learned_in == store->round) {
        stands = entry->version >= version;
    } else if (entry) {
        stands = entry->version == version && !entry->gone && has_uid(entry, uid_of(object));
        entry->gone = false;
    }
    if (!stands)
        entry = put(store, entry, object);
    entry->listed_in = store->round;
}

void store_end_list(Store *store, uint64_t version) {
    store->position = version;
    Entry *entry, *next;
    HASH_ITER(hh, store->entries, entry, next) {
        bool newer = entry->learned_in == store->round && entry->version > version;
        if (entry->listed_in != store->round && !newer)
            drop(store, entry);
    }
}

static bool is_news(const Entry *entry, uint64_t version) {
    return !entry || version > entry->version;
}

bool store_is_news(const Store *store, Json *object) {
    return is_news(find(store, key_of_object(object)), kube_object_version(object));
}

void store_changed(Store *store, Json *object, bool deleted) {
    Entry *entry = find(store, key_of_object(object));
    uint64_t version = kube_object_version(object);
    if (version > store->position)
        store->position = version;
    if (deleted && entry && version >= entry->version)
        drop(store, entry);
    else if (!deleted && is_news(entry, version))
        put(store, entry, object);
}

void store_offer(Store *store, Json *object) {
    if (!store_accepts(object))
        return;
    Entry *entry = find(store, key_of_object(object));
    uint64_t version = kube_object_version(object);
    bool revived = has_uid(entry, uid_of(object)) && entry->gone && version >= entry->version;
    if (revived)
        entry->gone = false;
    if (revived || (version > store->position && is_news(entry, version)))
        put(store, entry, object)->learned_in = store->round;
}

void store_forget(Store *store, const char *namespace, const char *name, const char *uid) {
    Entry *entry = find(store, key_of(namespace, name));
    if (!has_uid(entry, uid))
        return;
    entry->gone = true;
    entry->learned_in = store->round;
    drop_value(store, entry);
}

void *store_get(const Store *store, const char *namespace, const char *name) {
    const Entry *entry = find(store, key_of(namespace, name));
    return entry ? entry->value : NULL;
}

void store_clear(Store *store) {
    Entry *entry, *next;
    HASH_ITER(hh, store->entries, entry, next)
        drop(store, entry);
}
