#include "model/vitals.h"

#include <inttypes.h>

static void set_reason(Vitals *vitals, const char *reason, const char *message) {
    text_replace(&vitals->reason, reason);
    text_replace(&vitals->message, message);
}

/* The first container, init containers included, whose state passes the test. */
static Json *find_container(Json *status, bool (*test)(Json *state)) {
    static const char *const LISTS[] = {"initContainerStatuses", "containerStatuses"};
    for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
        Json *containers = JSON_AT(status, LISTS[i]);
        JSON_FOREACH(container, containers)
            if (test(JSON_AT(container, "state")))
                return container;
    }
    return NULL;
}

static bool has_failed(Json *state) {
    return JSON_INT(state, "terminated", "exitCode") != 0;
}

static bool is_stuck(Json *state) {
    const char *reason = JSON_STRING(state, "waiting", "reason");
    return reason && !text_equal(reason, "ContainerCreating") &&
           !text_equal(reason, "PodInitializing");
}

static void explain_exit(Vitals *vitals, Json *status, Json *own) {
    Json *container =
        JSON_AT(own, "state", "terminated") ? own : find_container(status, has_failed);
    Json *end = JSON_AT(container, "state", "terminated");
    if (JSON_STRING(status, "reason") || !end) {
        set_reason(vitals, text_or(JSON_STRING(status, "reason"), "Failed"),
                   text_or(JSON_STRING(status, "message"), "its pod has ended"));
        return;
    }
    const char *reason = text_or(JSON_STRING(end, "reason"), "Error");
    const char *detail = JSON_STRING(end, "message");
    AUTO(free)
    char *message =
        text_format("container %s exited with code %" PRId64 " (%s)%s%s",
                    text_or(JSON_STRING(container, "name"), "?"), JSON_INT(end, "exitCode"), reason,
                    detail ? ": " : "", text_or(detail, ""));
    set_reason(vitals, reason, message);
}

static void explain_wait(Vitals *vitals, Json *status, Json *own) {
    Json *scheduled = json_find(JSON_AT(status, "conditions"), "type", "PodScheduled");
    Json *stuck = JSON_AT(find_container(status, is_stuck), "state", "waiting");
    vitals->troubled = stuck;
    if (stuck)
        set_reason(vitals, JSON_STRING(stuck, "reason"), JSON_STRING(stuck, "message"));
    else if (text_equal(JSON_STRING(scheduled, "status"), "False"))
        set_reason(vitals, text_or(JSON_STRING(scheduled, "reason"), "Unschedulable"),
                   JSON_STRING(scheduled, "message"));
    else if (!vitals->scheduled_at)
        set_reason(vitals, "Scheduling", "waiting for a node");
    else if (!vitals->addressed_at || JSON_AT(own, "state", "waiting"))
        set_reason(vitals, "ContainerCreating", "waiting for its container to start");
    else
        set_reason(vitals, NULL, NULL);
}

static void decode_readiness(Vitals *vitals, Json *status, Millis now) {
    Json *condition = json_find(JSON_AT(status, "conditions"), "type", "Ready");
    vitals->ready = text_equal(JSON_STRING(condition, "status"), "True");
    vitals->was_ready |= vitals->ready;
    Millis changed = field_instant(condition, "lastTransitionTime");
    if (vitals->ready)
        vitals->unready_since = 0;
    else if (changed || !vitals->unready_since)
        vitals->unready_since = changed ? changed : now;
}

void vitals_decode(Vitals *vitals, Json *pod, const char *container, Millis now) {
    Json *status = JSON_AT(pod, "status");
    Json *own = json_find(JSON_AT(status, "containerStatuses"), "name", container);
    const char *phase = JSON_STRING(status, "phase");

    if (!vitals->addressed_at && JSON_STRING(status, "podIP"))
        vitals->addressed_at = now;
    if (!vitals->scheduled_at && (vitals->addressed_at || JSON_STRING(pod, "spec", "nodeName")))
        vitals->scheduled_at = now;
    vitals->terminating |= JSON_AT(pod, "metadata", "deletionTimestamp") != NULL;
    vitals->exited = JSON_AT(own, "state", "terminated") || text_equal(phase, "Failed") ||
                     text_equal(phase, "Succeeded");
    decode_readiness(vitals, status, now);
    (vitals->exited ? explain_exit : explain_wait)(vitals, status, own);
}
