#include "model/probes.h"

#include "model/meta.h"

/* Far above any real setting, and low enough to multiply. */
#define LARGEST_SETTING ((int64_t)1000000)

/* The API server has filled in the defaults. */
static int64_t setting(Json *probe, const char *key) {
    return millis_min(field_count(probe, key, 0), LARGEST_SETTING);
}

static Millis delay_of(Json *probe, const char *threshold) {
    return (setting(probe, "initialDelaySeconds") +
            setting(probe, "periodSeconds") * setting(probe, threshold) +
            setting(probe, "timeoutSeconds")) *
           SECOND;
}

/* The readiness probe begins once the startup probe has passed, which may take all its tries. */
static Millis longest_among(Json *containers) {
    Millis longest = 0;
    JSON_FOREACH(container, containers)
        longest = millis_max(
            longest, delay_of(JSON_AT(container, "startupProbe"), "failureThreshold") +
                         delay_of(JSON_AT(container, "readinessProbe"), "successThreshold"));
    return longest;
}

Millis probes_longest_delay(Json *spec) {
    return millis_max(longest_among(JSON_AT(spec, "initContainers")),
                      longest_among(JSON_AT(spec, "containers")));
}
