/* hotpool's parsers against the API server's, which are Go's and Kubernetes' own. */
#include "base/duration.h"
#include "base/quantity.h"
#include "support/harness.h"

SUITE(units);

static const char *const QUANTITIES[] = {
    "1",       "+1",      "01",    "1.",      ".5",    "0.1",   "1.50",         "100m",
    "1500m",   "0.0001",  "1n",    "999999u", "1k",    "1Ki",   "1.5Ki",        "0.1Ki",
    "128Mi",   "129M",    "1.5Gi", "1024Gi",  "1T",    "1Ti",   "1P",           "1Pi",
    "2Pi",     "1e3",     "1E3",   "1e+3",    "12e-1", "1e-9",  "123456789012", "1.000000001",
    "1000000", "1000001", "0",     "0m",      "-1",    "",      "1K",           "1ki",
    "1GB",     "1Gib",    "1 Gi",  "1e",      "1e1.5", "1e3Ki", "1.2.3",        "0x10",
    "1,5",     "1_000",   "one",   "NaN",
};

/* What the API server makes of a quantity in a pod, or NULL if it refuses it. */
static const char *as_stored(const char *text, const char *resource) {
    const char *pod = str("{'spec': {'containers': [{'name': 'a', 'image': 'a', 'resources': "
                          "{'limits': {'%s': '%s'}}}]}}",
                          resource, text);
    Json *answer = api_try_create(PODS, "a", pod, "dryRun=All")->json;
    return JSON_STRING(json_item(JSON_AT(answer, "spec", "containers"), 0), "resources", "limits",
                       resource);
}

static bool schema_accepts(const char *changes) {
    return api_try_create(POOLS, POOL, pool_object(changes), "dryRun=All")->status == 201;
}

static void check_quantity(const char *text, Resource resource, const char *name, int64_t limit) {
    Error error;
    int64_t ours = 0, theirs = 0;
    const char *stored = as_stored(text, name);
    bool parsed = quantity_parse(text, resource, &ours, &error);
    cr_assert(parsed == (stored != NULL), "%s \"%s\": only one side takes it", name, text);
    cr_assert(schema_accepts(str("{'defaultProfile': {'%s': '%s'}}", name, text)) ==
                  (parsed && ours > 0 && ours <= limit),
              "%s \"%s\": the schema disagrees", name, text);
    if (!parsed)
        return;
    cr_assert(quantity_parse(stored, resource, &theirs, &error) && theirs == ours,
              "%s \"%s\" is stored as %s", name, text, stored);
    stored = as_stored(quantity_format(ours, resource).text, name);
    cr_assert(stored && quantity_parse(stored, resource, &theirs, &error) && theirs == ours,
              "%s \"%s\" does not survive our spelling", name, text);
}

Test(units, quantities_mean_what_they_mean_to_the_api_server) {
    for (size_t i = 0; i < COUNT_OF(QUANTITIES); i++) {
        check_quantity(QUANTITIES[i], RESOURCE_CPU, "cpu", INT64_C(1000000000));
        check_quantity(QUANTITIES[i], RESOURCE_MEMORY, "memory", INT64_C(1) << 50);
    }
}

Test(units, the_schema_accepts_exactly_the_durations_that_hotpool_reads) {
    static const char *const DURATIONS[] = {
        "0",      "+0",     "0s",        "1ms",        "+5s",    "1.5s",   ".5s",   "1.s",
        "1.001s", "90m",    "1h30m",     "30m1h",      "1s1s",   "1.5h",   "0.25m", "1000us",
        "1000µs", "1000μs", "1000000ns", "500us500us", "87600h", "1500us", "1ns",   "1.0001s",
        "-1s",    "",       "5",         "00",         "s",      ".s",     "1d",    "1H",
        "1 s",    " 1s",    "1s ",       "1m30",       "1e3s",   "1,5s",   "1h-5m", "9999999999h",
    };
    for (size_t i = 0; i < COUNT_OF(DURATIONS); i++) {
        Millis duration;
        bool parsed = duration_parse(DURATIONS[i], &duration, &(Error){0});
        cr_expect(schema_accepts(str("{'defaultTTL': '%s'}", DURATIONS[i])) == parsed,
                  "\"%s\": only %s takes it", DURATIONS[i], parsed ? "hotpool" : "the schema");
    }
}
