#include "credentials/stored.h"

#include "base/crypto.h"
#include "base/log.h"
#include "kube/informer.h"

#include <string.h>

/* Server-side apply creates a missing object whatever version it names, and refuses to change an
 * existing one of another version. With this one, which no object has, it can only create. */
#define VERSION_OF_NOTHING "1"

struct Stored {
    KubeClient *client;
    const KubeResource *resource;
    char *namespace;
    const char *name;
    Informer *informer;
    Timer *notify;
    Callback *changed;
    void *context;

    char *version; /* NULL while it is missing */
    Json *entries;
    bool issued;

    KubeCall *write;
    unsigned failures;
    bool backing_off;
    bool namespace_gone;
};

static bool is_secret(const Stored *stored) {
    return stored->resource == &KUBE_SECRETS;
}

static void notify(void *context) {
    Stored *stored = context;
    stored->backing_off = false;
    stored->changed(stored->context);
}

static void on_change(void *context) {
    timer_start(((Stored *)context)->notify, 0);
}

static void on_removed(void *value, void *context) {
    (void)value;
    Stored *stored = context;
    text_replace(&stored->version, NULL);
    json_free(TAKE(stored->entries));
    stored->issued = false;
    on_change(stored);
}

static Json *decode_entries(const Stored *stored, Json *data) {
    Json *entries = json_empty_object();
    if (!json_object_is_type(data, json_type_object))
        return entries;
    json_object_object_foreach(data, key, value) {
        const char *text = text_or(json_as_string(value), "");
        AUTO(free)
        char *decoded =
            is_secret(stored) ? base64_decode(text, NULL, BASE64_STANDARD) : text_copy(text);
        json_set(entries, key, json_string(decoded));
    }
    return entries;
}

static void *on_updated(void *value, Json *object, void *context) {
    Stored *stored = context;
    on_removed(value, stored);
    stored->version = text_copy(JSON_STRING(object, "metadata", "resourceVersion"));
    stored->entries = decode_entries(stored, JSON_AT(object, "data"));
    stored->issued =
        text_equal(JSON_STRING(object, "metadata", "annotations", ISSUED_ANNOTATION),
                   sha256_hex(text_or(stored_text(stored, CERTIFICATE_ENTRY), "")).text);
    return stored;
}

Stored *stored_new(KubeClient *client, const KubeResource *resource, const char *namespace,
                   const char *name, Callback *changed, void *context) {
    Stored *stored =
        NEW(Stored, .client = client, .resource = resource, .namespace = text_copy(namespace),
            .name = name, .changed = changed, .context = context);
    stored->notify = timer_new(notify, stored);
    AUTO(free) char *selector = text_format("metadata.name=%s", name);
    stored->informer = informer_new(client, &(InformerOptions){.resource = resource,
                                                               .namespace = namespace,
                                                               .field_selector = selector,
                                                               .updated = on_updated,
                                                               .removed = on_removed,
                                                               .listed = on_change,
                                                               .context = stored});
    return stored;
}

void stored_free(Stored *stored) {
    if (!stored)
        return;
    kube_call_cancel(stored->write);
    informer_free(stored->informer);
    timer_free(stored->notify);
    free(stored->namespace);
    free(stored);
}

bool stored_settled(const Stored *stored) {
    return informer_synced(stored->informer) && !stored->write && !stored->backing_off;
}

bool stored_exists(const Stored *stored) {
    return stored->version;
}

bool stored_namespace_gone(const Stored *stored) {
    return stored->namespace_gone;
}

bool stored_is_issued(const Stored *stored) {
    return stored->issued;
}

const char *stored_text(const Stored *stored, const char *entry) {
    return text_or(JSON_STRING(stored->entries, entry), NULL);
}

static const char *kind_of(const Stored *stored) {
    return is_secret(stored) ? "Secret" : "ConfigMap";
}

static void on_written(const KubeReply *reply, void *context) {
    Stored *stored = context;
    stored->write = NULL;
    stored->namespace_gone = reply->outcome == KUBE_NOT_FOUND;
    if (reply->outcome == KUBE_OK) {
        LOG_INFO("credentials written", "kind", kind_of(stored), "namespace", stored->namespace,
                 "name", stored->name);
        stored->failures = 0;
        informer_offer(stored->informer, reply->object);
        on_change(stored);
        return;
    }
    LOG_AT(reply->outcome == KUBE_CONFLICT ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARN,
           "cannot write credentials", "kind", kind_of(stored), "namespace", stored->namespace,
           "name", stored->name, "error", reply->message);
    stored->backing_off = true;
    timer_start(stored->notify, backoff_delay(++stored->failures, SECOND / 4, 30 * SECOND));
}

static Json *encode_entries(Json *entries) {
    Json *data = json_empty_object();
    json_object_object_foreach(entries, key, value) {
        const char *text = json_as_string(value);
        AUTO(free) char *encoded = base64_encode(text, strlen(text), BASE64_STANDARD);
        json_set(data, key, json_string(encoded));
    }
    return data;
}

static Json *build_object(const Stored *stored, Json *entries) {
    Json *metadata = JSON_OBJECT(
        {"name", json_string(stored->name)},
        {"resourceVersion", json_string(text_or(stored->version, VERSION_OF_NOTHING))},
        {"labels", JSON_OBJECT({"app.kubernetes.io/managed-by", json_string("hotpool")})});
    Json *object = JSON_OBJECT(
        {"apiVersion", json_string("v1")}, {"kind", json_string(kind_of(stored))},
        {"metadata", metadata},
        {"data", is_secret(stored) ? encode_entries(entries) : json_object_get(entries)});
    const char *certificate = JSON_STRING(entries, CERTIFICATE_ENTRY);
    if (certificate) {
        json_set(object, "type", json_string("kubernetes.io/tls"));
        json_set(metadata, "annotations",
                 JSON_OBJECT({ISSUED_ANNOTATION, json_string(sha256_hex(certificate).text)}));
    }
    return object;
}

void stored_write(Stored *stored, Json *entries) {
    AUTO(json_free) Json *object = build_object(stored, entries);
    json_free(entries);
    stored->write = kube_call(stored->client, &(KubeRequest){.verb = KUBE_APPLY,
                                                             .resource = stored->resource,
                                                             .namespace = stored->namespace,
                                                             .name = stored->name,
                                                             .body = object,
                                                             .flow = "credentials",
                                                             .done = on_written,
                                                             .context = stored});
}
