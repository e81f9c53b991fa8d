#include "model/env.h"

#include <string.h>

/* Reads as the kubelet does: "$$" is an escaped "$", and a name runs to the next ")". */
static void collect_from_text(const char *text, Json *names) {
    while (text && (text = strchr(text, '$')) && text[1]) {
        const char *end = text[1] == '(' ? strchr(text, ')') : text + 1;
        if (!end)
            return;
        if (text[1] == '(') {
            AUTO(free) char *name = allocated(strndup(text + 2, (size_t)(end - text - 2)));
            json_set(names, name, json_boolean(true));
        }
        text = end + 1;
    }
}

/* Adds each name that a string in `json` refers to as a key of `names`. */
static void collect_references(Json *json, Json *names) {
    collect_from_text(json_as_string(json), names);
    JSON_FOREACH(item, json)
        collect_references(item, names);
    if (!json_object_is_type(json, json_type_object))
        return;
    json_object_object_foreach(json, key, value) {
        (void)key;
        collect_references(value, names);
    }
}

bool env_is_referenced(Json *json, const char *name) {
    AUTO(json_free) Json *names = json_empty_object();
    collect_references(json, names);
    return JSON_BOOL(names, name);
}

static const char *name_of(Json *variable) {
    return text_or(JSON_STRING(variable, "name"), "");
}

void env_set(Json *container, Json *variable) {
    const char *name = name_of(variable);
    bool extends = env_is_referenced(JSON_AT(variable, "value"), name);
    Json *old = JSON_AT(container, "env"), *env = json_empty_array();
    size_t end_of_namesakes = 0;
    for (size_t i = 0; i < json_count(old); i++)
        if (text_equal(name_of(json_item(old, i)), name))
            end_of_namesakes = i + 1;

    for (size_t i = 0; i < json_count(old); i++) {
        bool replaced = !extends && text_equal(name_of(json_item(old, i)), name);
        json_append(env, json_object_get(replaced ? variable : json_item(old, i)));
        if (extends && i + 1 == end_of_namesakes)
            json_append(env, json_object_get(variable));
    }
    if (!end_of_namesakes)
        json_append(env, json_object_get(variable));
    json_set(container, "env", env);
}

typedef enum EnvPlacement {
    ENV_UNPLACED,
    ENV_PINNED, /* it is being visited, or depends on a circle, and so cannot move forward */
    ENV_PLACED,
} EnvPlacement;

typedef struct EnvEntry {
    Json *variable;
    const char *name;
    Json *references;
    size_t first_namesake; /* the index of the first entry with this name */
    EnvPlacement placement;
} EnvEntry;

typedef struct EnvSort {
    EnvEntry *entries;
    size_t count;
    Json *sorted;
} EnvSort;

/* A reference that has a value already keeps that value, even if the name is set again later. */
static bool must_precede(const EnvSort *sort, size_t first, size_t second) {
    const EnvEntry *a = &sort->entries[first], *b = &sort->entries[second];
    if (a->first_namesake == b->first_namesake)
        return first < second;
    if (JSON_BOOL(b->references, a->name) && (first < second || a->first_namesake > second))
        return true;
    return JSON_BOOL(a->references, b->name) && first < second && b->first_namesake < first;
}

static void place(EnvSort *sort, EnvEntry *entry) {
    if (entry->placement != ENV_PLACED)
        json_append(sort->sorted, json_object_get(entry->variable));
    entry->placement = ENV_PLACED;
}

/* Places the entry after all that must precede it. Returns false if a circle prevents that. */
static bool place_with_predecessors(EnvSort *sort, size_t index) {
    EnvEntry *entry = &sort->entries[index];
    if (entry->placement != ENV_UNPLACED)
        return entry->placement == ENV_PLACED;
    entry->placement = ENV_PINNED;
    bool possible = true;
    for (size_t other = 0; other < sort->count; other++)
        if (sort->entries[other].placement != ENV_PLACED && must_precede(sort, other, index))
            possible &= place_with_predecessors(sort, other);
    if (possible)
        place(sort, entry);
    return possible;
}

static EnvEntry entry_of(Json *env, size_t index) {
    Json *variable = json_item(env, index);
    EnvEntry entry = {
        .variable = variable, .name = name_of(variable), .references = json_empty_object()};
    collect_references(JSON_AT(variable, "value"), entry.references);
    while (!text_equal(name_of(json_item(env, entry.first_namesake)), entry.name))
        entry.first_namesake++;
    return entry;
}

void env_order(Json *container) {
    Json *env = JSON_AT(container, "env");
    if (!json_count(env) || !strstr(json_text(env), "$("))
        return;
    AUTO(free) EnvEntry *entries = memory_zeroed(json_count(env), sizeof *entries);
    EnvSort sort = {entries, json_count(env), json_empty_array()};
    for (size_t i = 0; i < sort.count; i++)
        entries[i] = entry_of(env, i);
    for (size_t i = 0; i < sort.count; i++)
        if (!place_with_predecessors(&sort, i))
            place(&sort, &entries[i]);
    for (size_t i = 0; i < sort.count; i++)
        json_free(entries[i].references);
    json_set(container, "env", sort.sorted);
}
