#include "specs.h"

#include "base/duration.h"

#include <err.h>

static Json *names; /* each value's user data is the latest spec */

void specs_note(Json *line) {
    const char *name = JSON_STRING(line, "name");
    Json *entry = json_ensure_object(spec_names(), name);
    Spec *older = json_object_get_userdata(entry);
    if (older)
        older->until = JSON_INT(line, "at");
    json_object_set_userdata(entry,
                             NEW(Spec, .fields = json_object_get(JSON_AT(line, "spec")),
                                 .until = NEVER, .older = older, .name = text_copy(name)),
                             NULL);
}

Json *spec_names(void) {
    if (!names)
        names = json_empty_object();
    return names;
}

const Spec *spec_of(const char *name) {
    if (!name || !JSON_AT(names, name))
        errx(EXIT_FAILURE, "the record has no spec of \"%s\"", text_or(name, ""));
    return json_object_get_userdata(JSON_AT(names, name));
}

const Spec *spec_of_pool(const Spec *org) {
    return spec_of(JSON_STRING(org->fields, "pool"));
}

Millis duration_at(Json *parent, const char *key, Millis fallback) {
    const char *text = JSON_STRING(parent, key);
    Error error;
    if (text && !duration_parse(text, &fallback, &error))
        errx(EXIT_FAILURE, "%s: %s", key, error.message);
    return fallback;
}

bool same_size(Json *a, Json *b) {
    return text_equal(JSON_STRING(a, "cpu"), JSON_STRING(b, "cpu")) &&
           text_equal(JSON_STRING(a, "memory"), JSON_STRING(b, "memory"));
}

Json *spec_default_size(const Spec *org) {
    Json *own = JSON_AT(org->fields, "defaultWorkerProfile");
    return own ? own : JSON_AT(spec_of_pool(org)->fields, "defaultProfile");
}

int64_t spec_floor(const Spec *org, Json *size) {
    int64_t floor = 0;
    if (same_size(size, spec_default_size(org)))
        floor = millis_max(JSON_INT(org->fields, "defaultWorkerMinHotIdle"),
                           JSON_INT(org->fields, "prewarm"));
    JSON_FOREACH(other, JSON_AT(org->fields, "profileFloors"))
        if (same_size(size, other))
            floor = millis_max(floor, JSON_INT(other, "minHotIdle"));
    return floor;
}
