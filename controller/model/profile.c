#include "model/profile.h"

Profile profile_or(Profile profile, Profile fallback) {
    return (Profile){profile.cpu ? profile.cpu : fallback.cpu,
                     profile.memory ? profile.memory : fallback.memory};
}

static int64_t add(int64_t a, int64_t b) {
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

Footprint footprint_add(Footprint footprint, Profile profile) {
    return (Footprint){
        footprint.workers + 1,
        {add(footprint.size.cpu, profile.cpu), add(footprint.size.memory, profile.memory)}};
}

static bool field_quantity(Json *parent, const char *key, Resource resource, int64_t *amount,
                           Error *error) {
    Json *field = JSON_AT(parent, key);
    return !field || quantity_parse(json_object_get_string(field), resource, amount, error) ||
           FAIL_WITHIN(error, "%s", key);
}

bool profile_decode(Json *object, Profile *profile, Error *error) {
    return field_quantity(object, "cpu", RESOURCE_CPU, &profile->cpu, error) &&
           field_quantity(object, "memory", RESOURCE_MEMORY, &profile->memory, error);
}

bool field_profile(Json *parent, const char *key, Profile *profile, Error *error) {
    return profile_decode(JSON_AT(parent, key), profile, error) || FAIL_WITHIN(error, "%s", key);
}

Json *profile_encode(Profile profile) {
    return JSON_OBJECT(
        {"cpu", json_string(quantity_format(profile.cpu, RESOURCE_CPU).text)},
        {"memory", json_string(quantity_format(profile.memory, RESOURCE_MEMORY).text)});
}

void profile_set_resources(Json *container, Profile profile) {
    Json *resources = json_ensure_object(container, "resources");
    AUTO(json_free) Json *encoded = profile_encode(profile);
    json_object_object_foreach(encoded, key, value) {
        json_set(json_ensure_object(resources, "requests"), key, json_object_get(value));
        json_set(json_ensure_object(resources, "limits"), key, json_object_get(value));
    }
}
