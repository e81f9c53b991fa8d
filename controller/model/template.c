#include "model/template.h"

#include "base/crypto.h"

Json *template_container(Json *template) {
    return json_item(JSON_AT(template, "spec", "containers"), 0);
}

void template_set_env(Json *container, Json *variables) {
    JSON_FOREACH(variable, variables) {
        Json *env = json_ensure_array(container, "env");
        const char *name = JSON_STRING(variable, "name");
        bool replaced = false;
        for (size_t i = 0; i < json_count(env); i++)
            if (text_equal(JSON_STRING(json_item(env, i), "name"), name)) {
                json_object_array_put_idx(env, i, json_object_get(variable));
                replaced = true;
            }
        if (!replaced)
            json_append(env, json_object_get(variable));
    }
}

static void override(Json *target, Json *settings, const char *key) {
    const char *value = text_or(JSON_STRING(settings, key), NULL);
    if (value)
        json_set(target, key, json_string(value));
}

/* The profile sets the worker's cpu and memory, whatever the template says. */
static void drop_profile(Json *container) {
    static const char *const KEYS[] = {"requests", "limits"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        Json *amounts = json_ensure_object(json_ensure_object(container, "resources"), KEYS[i]);
        json_object_object_del(amounts, "cpu");
        json_object_object_del(amounts, "memory");
    }
}

Json *template_build(const Org *org) {
    Json *template = json_parse_trusted(org->pool->spec.template);
    Json *container = template_container(template);
    AUTO(json_free) Json *settings = json_parse_trusted(org->spec.settings);

    override(container, settings, "image");
    override(JSON_AT(template, "spec"), settings, "serviceAccountName");
    template_set_env(container, JSON_AT(settings, "env"));
    Json *sources = JSON_AT(settings, "envFrom");
    JSON_FOREACH(source, sources)
        json_append(json_ensure_array(container, "envFrom"), json_object_get(source));
    drop_profile(container);
    return template;
}

Version template_version(const Org *org, const char *public_key) {
    const Pool *pool = org->pool;
    AUTO(json_free) Json *template = template_build(org);
    AUTO(json_free) Json *sorted = json_sorted(template);
    Hex256 hash =
        SHA256_OF(json_text(sorted), text_or(pool->spec.activate_hook, ""),
                  text_or(pool->spec.reset_hook, ""), text_or(pool->meta.restarted_at, ""),
                  text_or(org->meta.restarted_at, ""), public_key);
    Version version;
    TEXT_SET(version.text, hash.text);
    return version;
}
