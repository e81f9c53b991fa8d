#include "model/label_selector.h"

static bool expression_holds(Json *expression, Json *labels) {
    const char *value = JSON_STRING(labels, text_or(JSON_STRING(expression, "key"), ""));
    const char *kind = JSON_STRING(expression, "operator");
    if (text_equal(kind, "Exists") || text_equal(kind, "DoesNotExist"))
        return (value != NULL) == text_equal(kind, "Exists");
    bool listed = false;
    JSON_FOREACH(item, JSON_AT(expression, "values"))
        listed |= value && text_equal(json_as_string(item), value);
    return listed == text_equal(kind, "In");
}

bool label_selector_matches(Json *selector, Json *labels) {
    JSON_FOREACH(expression, JSON_AT(selector, "matchExpressions"))
        if (!expression_holds(expression, labels))
            return false;
    Json *wanted = JSON_AT(selector, "matchLabels");
    if (json_object_is_type(wanted, json_type_object)) {
        json_object_object_foreach(wanted, key, value)
            if (!text_equal(JSON_STRING(labels, key), json_as_string(value)))
                return false;
    }
    return json_object_is_type(selector, json_type_object);
}
