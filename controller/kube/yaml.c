#include "kube/yaml.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

/* Aliases can make a small file endless. */
enum {
    MAX_DEPTH = 64,
    MAX_EXPANDED_SIZE = 16 << 20,
    SIZE_OF_NODE = 64,
};

/* Text that is copied from a web page often has these. To YAML they are letters. */
static const char NO_BREAK_SPACE[] = "\xC2\xA0";

typedef struct Converter {
    yaml_document_t document;
    size_t size;
    Error *error;
} Converter;

static bool is_any_of(const char *text, const char *const words[]) {
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words;
}
#define IS_ANY_OF(text, ...) is_any_of(text, (const char *const[]){__VA_ARGS__, NULL})

static Json *plain_scalar(const char *text) {
    if (IS_ANY_OF(text, "", "~", "null"))
        return NULL;
    if (IS_ANY_OF(text, "true", "yes", "on"))
        return json_boolean(true);
    if (IS_ANY_OF(text, "false", "no", "off"))
        return json_boolean(false);
    if (isdigit((unsigned char)text[text[0] == '-'])) {
        Error ignored;
        AUTO(json_free) Json *number = json_parse(text, strlen(text), 1, &ignored);
        if (number && text_equal(json_text(number), text))
            return TAKE(number);
    }
    return json_string(text);
}

static bool fail_at_node(Converter *converter, const yaml_node_t *node, const char *problem) {
    return FAIL(converter->error, "line %zu: %s", node->start_mark.line + 1, problem);
}

/* `<<: *defaults` supplies the keys that the mapping does not have itself. */
static bool merge(Json *object, Json *defaults) {
    if (!json_object_is_type(defaults, json_type_object))
        return false;
    json_object_object_foreach(defaults, key, value)
        if (!json_object_object_get_ex(object, key, NULL))
            json_set(object, key, json_object_get(value));
    return true;
}

static bool merge_all(Json *object, Json *defaults) {
    JSON_FOREACH(item, defaults)
        if (!merge(object, item))
            return false;
    return json_object_is_type(defaults, json_type_array) || merge(object, defaults);
}

static bool convert(Converter *converter, int index, int depth, Json **json);

static bool fill_array(Converter *converter, const yaml_node_t *node, int depth, Json *array) {
    for (const int *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
         item++) {
        AUTO(json_free) Json *value = NULL;
        if (!convert(converter, *item, depth + 1, &value))
            return false;
        json_append(array, TAKE(value));
    }
    return true;
}

static bool fill_object(Converter *converter, const yaml_node_t *node, int depth, Json *object) {
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&converter->document, pair->key);
        if (key->type != YAML_SCALAR_NODE)
            return fail_at_node(converter, key, "a key must be text");
        converter->size += key->data.scalar.length;
        const char *name = (const char *)key->data.scalar.value;
        if (strstr(name, NO_BREAK_SPACE))
            return fail_at_node(converter, key, "a key has a no-break space; use plain spaces");
        AUTO(json_free) Json *value = NULL;
        if (!convert(converter, pair->value, depth + 1, &value))
            return false;
        if (!text_equal(name, "<<"))
            json_set(object, name, TAKE(value));
        else if (!merge_all(object, value))
            return fail_at_node(converter, key, "<< takes a mapping or a list of mappings");
    }
    return true;
}

/* The caller frees *json, even after a failure. */
static bool convert(Converter *converter, int index, int depth, Json **json) {
    const yaml_node_t *node = yaml_document_get_node(&converter->document, index);
    converter->size += SIZE_OF_NODE;
    if (depth > MAX_DEPTH || converter->size > MAX_EXPANDED_SIZE)
        return fail_at_node(converter, node,
                            "too deeply nested, or too large with its aliases expanded");
    if (node->type == YAML_SEQUENCE_NODE)
        return fill_array(converter, node, depth, *json = json_empty_array());
    if (node->type == YAML_MAPPING_NODE)
        return fill_object(converter, node, depth, *json = json_empty_object());

    const char *text = (const char *)node->data.scalar.value;
    if (strlen(text) != node->data.scalar.length)
        return fail_at_node(converter, node, "a value holds a NUL character");
    converter->size += node->data.scalar.length;
    *json =
        node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE ? plain_scalar(text) : json_string(text);
    return true;
}

static const char *whitespace_hint(const char *text, size_t size) {
    if (memmem(text, size, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
        return " (the file has a no-break space; use plain spaces)";
    return memmem(text, size, "\n\t", 2) ? " (the file is indented with tabs; use spaces)" : "";
}

static bool load(const char *text, size_t size, yaml_document_t *document, Error *error) {
    yaml_parser_t parser;
    allocated(yaml_parser_initialize(&parser) ? &parser : NULL);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    bool loaded = yaml_parser_load(&parser, document);
    if (parser.error == YAML_READER_ERROR)
        TEXT_PRINT(error->message, "byte %zu: %s; save the file as UTF-8", parser.problem_offset,
                   parser.problem);
    else if (!loaded)
        TEXT_PRINT(error->message, "line %zu, column %zu: invalid YAML: %s%s",
                   parser.problem_mark.line + 1, parser.problem_mark.column + 1,
                   text_or(parser.problem, "error"), whitespace_hint(text, size));
    yaml_parser_delete(&parser);
    return loaded;
}

Json *yaml_to_json(const char *text, size_t size, Error *error) {
    Converter converter = {.error = error};
    if (!load(text, size, &converter.document, error))
        return NULL;
    AUTO(json_free) Json *json = NULL;
    const yaml_node_t *root = yaml_document_get_root_node(&converter.document);
    bool converted = !root || convert(&converter, 1, 0, &json);
    if (converted && json && !json_object_is_type(json, json_type_object))
        converted = fail_at_node(&converter, root, "expected a mapping of keys to values");
    yaml_document_delete(&converter.document);
    if (!converted)
        return NULL;
    return json ? TAKE(json) : json_empty_object();
}
