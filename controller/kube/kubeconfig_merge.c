/* Checks the shape of a kubeconfig file and merges it into those before it. Once the shape is
 * known to be right, the rest of the code can read fields without mistaking a wrong one for an
 * absent one. Like kubectl, it passes over fields that it does not know. */
#include "kube/config_private.h"

#include "kube/yaml.h"

#include <string.h>

typedef enum FieldType {
    FIELD_TEXT,
    FIELD_PATH,    /* relative to the kubeconfig */
    FIELD_COMMAND, /* a path if it has a slash */
    FIELD_SWITCH,
    FIELD_MAPPING,
    FIELD_LIST, /* of mappings, or of texts if it has no `fields` */
} FieldType;

typedef struct Field {
    const char *name;
    FieldType type;
    const struct Field *fields;
} Field;

#define FIELDS(...) ((const Field[]){__VA_ARGS__, {0}})
#define TEXT(key) \
    { key, FIELD_TEXT, NULL }
#define PATH(key) \
    { key, FIELD_PATH, NULL }
#define SWITCH(key) \
    { key, FIELD_SWITCH, NULL }
#define NAMED(key, fields) FIELDS(TEXT("name"), {key, FIELD_MAPPING, fields})

static const Field CLUSTER[] = {
    TEXT("server"),
    TEXT("tls-server-name"),
    TEXT("proxy-url"),
    PATH("certificate-authority"),
    TEXT("certificate-authority-data"),
    SWITCH("insecure-skip-tls-verify"),
    {0},
};

static const Field EXEC[] = {
    {"command", FIELD_COMMAND, NULL},
    {"args", FIELD_LIST, NULL},
    {"env", FIELD_LIST, FIELDS(TEXT("name"), TEXT("value"))},
    TEXT("apiVersion"),
    TEXT("installHint"),
    TEXT("interactiveMode"),
    SWITCH("provideClusterInfo"),
    {0},
};

static const Field USER[] = {
    PATH("client-certificate"),
    TEXT("client-certificate-data"),
    PATH("client-key"),
    TEXT("client-key-data"),
    TEXT("token"),
    PATH("tokenFile"),
    {"exec", FIELD_MAPPING, EXEC},
    {0},
};

static const Field CONTEXT[] = {TEXT("cluster"), TEXT("user"), TEXT("namespace"), {0}};

static const Field FILE_FIELDS[] = {
    TEXT("kind"),
    TEXT("current-context"),
    {"clusters", FIELD_LIST, NAMED("cluster", CLUSTER)},
    {"contexts", FIELD_LIST, NAMED("context", CONTEXT)},
    {"users", FIELD_LIST, NAMED("user", USER)},
    {0},
};

/* A number is taken as it was written. */
static Json *as_text(Json *value, FieldType type, const char *directory, Error *error) {
    json_type actual = json_object_get_type(value);
    if (actual != json_type_string && actual != json_type_int && actual != json_type_double) {
        TEXT_PRINT(error->message, "expected text but found a YAML %s; put it in quotes",
                   json_type_to_name(actual));
        return NULL;
    }
    const char *text = json_object_get_string(value);
    bool is_path = type == FIELD_PATH || (type == FIELD_COMMAND && strchr(text, '/'));
    if (!is_path || text[0] == '/' || text[0] == '\0')
        return json_string(text);
    AUTO(free) char *path = text_format("%s/%s", directory, text);
    return json_string(path);
}

static bool check_mapping(Json *object, const Field *fields, const char *directory, Error *error);

static bool check_list(Json *list, const Field *fields, const char *directory, Error *error) {
    if (!json_object_is_type(list, json_type_array))
        return FAIL(error, "expected a list");
    for (size_t i = 0; i < json_count(list); i++) {
        Json *item = json_item(list, i);
        Json *text = fields ? NULL : as_text(item, FIELD_TEXT, directory, error);
        if (text)
            json_object_array_put_idx(list, i, text);
        else if (!fields || !check_mapping(item, fields, directory, error))
            return FAIL_WITHIN(error, "item %zu", i + 1);
    }
    return true;
}

static bool check_field(Json *object, const Field *field, const char *directory, Error *error) {
    Json *value = JSON_AT(object, field->name);
    if (!value)
        return true;
    if (field->type == FIELD_SWITCH)
        return json_object_is_type(value, json_type_boolean) ||
               FAIL(error, "expected true or false but found %s", json_text(value));
    if (field->type == FIELD_MAPPING)
        return check_mapping(value, field->fields, directory, error);
    if (field->type == FIELD_LIST)
        return check_list(value, field->fields, directory, error);
    Json *text = as_text(value, field->type, directory, error);
    if (text)
        json_set(object, field->name, text);
    return text;
}

static bool check_mapping(Json *object, const Field *fields, const char *directory, Error *error) {
    if (!json_object_is_type(object, json_type_object))
        return FAIL(error, "expected a mapping of keys to values");
    for (; fields->name; fields++)
        if (!check_field(object, fields, directory, error))
            return FAIL_WITHIN(error, "%s", fields->name);
    return true;
}

static bool merge_section(Json *merged, Json *file, const char *section, const char *kind,
                          Error *error) {
    AUTO(json_free) Json *seen = json_empty_object();
    Json *known = json_ensure_object(merged, section);
    JSON_FOREACH(item, JSON_AT(file, section)) {
        const char *name = text_or(JSON_STRING(item, "name"), "");
        if (JSON_AT(seen, name))
            return FAIL(error, "%s \"%s\" is defined twice", kind, name);
        json_set(seen, name, json_boolean(true));
        if (!JSON_AT(known, name))
            json_set(known, name, json_object_get(json_ensure_object(item, kind)));
    }
    return true;
}

bool kubeconfig_merge(Json *merged, const char *text, size_t size, const char *directory,
                      Error *error) {
    AUTO(json_free) Json *file = yaml_to_json(text, size, error);
    if (!file || !check_mapping(file, FILE_FIELDS, directory, error))
        return false;
    const char *kind = text_or(JSON_STRING(file, "kind"), "Config");
    if (!text_equal(kind, "Config"))
        return FAIL(error, "its kind is \"%s\", not Config", kind);
    if (!text_or(JSON_STRING(merged, "current-context"), NULL))
        json_set(merged, "current-context", json_string(JSON_STRING(file, "current-context")));
    return merge_section(merged, file, "clusters", "cluster", error) &&
           merge_section(merged, file, "contexts", "context", error) &&
           merge_section(merged, file, "users", "user", error);
}
