#include "capacity.h"

#include "calls.h"

#include <inttypes.h>

static const Spec *org_of(const PodHistory *pod) {
    return spec_of(label(pod->now, "org"));
}

static bool has_label(const PodHistory *pod, const char *key, const char *value) {
    return text_equal(label(pod->now, key), value);
}

static bool is_current(const PodHistory *pod) {
    return text_equal(JSON_STRING(pod->now, "image"), JSON_STRING(org_of(pod)->fields, "image"));
}

static bool are_alike(const PodHistory *a, const PodHistory *b) {
    return has_label(a, "org", label(b->now, "org")) &&
           text_equal(JSON_STRING(a->now, "image"), JSON_STRING(b->now, "image")) &&
           same_size(JSON_AT(a->now, "requests"), JSON_AT(b->now, "requests"));
}

void capacity_judge_creation(const PodHistory *pod) {
    const Spec *org = org_of(pod), *pool = spec_of_pool(org);
    Millis from = pod->born - CONTROLLER_STALENESS;
    int64_t cap = 0, size = 0;
    SPECS_SINCE(spec, pool, from)
    cap = millis_max(cap, JSON_INT(spec->fields, "maxWorkers"));
    PODS_FOREACH(other)
    size += !other->gone && has_label(other, "pool", pool->name);
    REQUIRE(size <= cap, RULE_CAPPED, pod->born, "%s is pod %" PRId64 " under a cap of %" PRId64,
            pod->name, size, cap);
    if (size == cap)
        tally("pods that filled their pool", pool->name);

    /* A call that a paused shim has yet to read, or whose withdrawal was lost, outlasts its client.
     */
    bool for_session = is_in(pod->now, "reserved");
    bool wanted = calls_were_waiting(org->name, !for_session, from - 30 * SECOND, pod->born);
    SPECS_SINCE(spec, org, from)
    wanted |= !for_session && JSON_INT(spec->fields, "prewarm") > 0;
    REQUIRE(wanted, RULE_FLOOR, pod->born, "nobody asked for %s of %s", pod->name, org->name);
}

/* Why a parked worker may go whatever its TTL and the floor; NULL if it may not. */
static const char *excuse(const PodHistory *pod, Millis at) {
    if (has_exited(pod->now))
        return "crashed";
    if (!is_current(pod))
        return "outdated";
    /* Kubernetes rounds a pod's age, and this record may have seen its creation late. */
    SPECS_SINCE(spec, spec_of_pool(org_of(pod)), at - CONTROLLER_STALENESS)
    if (at - pod->born + 5 * SECOND >= duration_at(spec->fields, "maxWorkerAge", NEVER))
        return "too old";
    int64_t parked = 0;
    PODS_FOREACH(other)
    parked += other->parked_until >= at - CONTROLLER_STALENESS &&
              has_label(other, "org", label(pod->now, "org"));
    SPECS_SINCE(spec, org_of(pod), at - CONTROLLER_STALENESS)
    if (JSON_AT(spec->fields, "maxHotIdle") &&
        parked > JSON_INT(spec->fields, "maxHotIdle", "workers"))
        return "under a ceiling";
    return NULL;
}

void capacity_judge_retirement(PodHistory *pod, Millis at) {
    const char *cause = excuse(pod, at);
    tally("parked workers retired", text_or(cause, "expired"));
    if (cause)
        return;
    Millis from = at - CONTROLLER_STALENESS, ttl = NEVER;
    int64_t floor = INT64_MAX;
    SPECS_SINCE(spec, org_of(pod), from) {
        Millis inherited = duration_at(spec->fields, "defaultWorkerTTL",
                                       duration_at(spec_of_pool(spec)->fields, "defaultTTL", 0));
        ttl = millis_min(ttl, duration_at(JSON_AT(pod->now, "annotations"), "ttl", inherited));
        floor = millis_min(floor, JSON_AT(spec->fields, "floorMaxIdle")
                                      ? 0
                                      : spec_floor(spec, JSON_AT(pod->now, "requests")));
    }
    REQUIRE(at >= since_of(pod->now) + ttl, RULE_DURABLE, at, "%s was retired within its TTL",
            pod->name);

    /* The controller may not have heard yet that another was claimed or has crashed. But it knows
     * which ones it has let expire. */
    pod->expired = true;
    int64_t others = 0;
    PODS_FOREACH(other)
    others += !other->expired && other->parked_until >= from && are_alike(other, pod);
    if (floor > 0)
        REQUIRE(others >= floor, RULE_FLOOR, at,
                "%s was retired, which left %" PRId64 " under a floor of %" PRId64, pod->name,
                others, floor);
}

/* The run ends by giving each org that has clients more workers than its floors, and then waits for
 * longer than any floorMaxIdle. */
static void judge_remainder(const Spec *org, Json *size) {
    int64_t count = 0, expected = spec_floor(org, size);
    PODS_FOREACH(pod)
    count += !pod->gone && has_label(pod, "org", org->name) &&
             same_size(JSON_AT(pod->now, "requests"), size);
    if (JSON_AT(org->fields, "maxHotIdle"))
        expected = millis_min(expected, JSON_INT(org->fields, "maxHotIdle", "workers"));
    if (JSON_AT(org->fields, "floorMaxIdle") || !calls_have(org->name))
        expected = 0;
    REQUIRE(count == expected, RULE_NO_LEAK, 0, "%s has %" PRId64 " of %s, not %" PRId64, org->name,
            count, json_text(size), expected);
}

static void judge_survivor(const PodHistory *pod) {
    const Spec *org = org_of(pod);
    Millis at = JSON_INT(pod->now, "at");
    tally("workers at the end", org->name);
    REQUIRE(is_in(pod->now, "hot_idle") && !has_exited(pod->now) && is_current(pod) &&
                spec_floor(org, JSON_AT(pod->now, "requests")) > 0,
            RULE_NO_LEAK, at, "%s remains: %s", pod->name, json_text(pod->now));
    REQUIRE(is_evictable(pod->now) != JSON_BOOL(spec_of_pool(org)->fields, "pinFloorWorkers"),
            RULE_LIFECYCLE, at, "%s is wrongly pinned or unpinned", pod->name);
}

void capacity_judge_rest(void) {
    PODS_FOREACH(pod)
    if (!pod->gone)
        judge_survivor(pod);
    int64_t slots = 0;
    json_object_object_foreach(spec_names(), name, entry) {
        (void)entry;
        const Spec *spec = spec_of(name);
        slots += JSON_INT(spec->fields, "headroom", "slots");
        if (!JSON_AT(spec->fields, "pool"))
            continue;
        judge_remainder(spec, spec_default_size(spec));
        JSON_FOREACH(floor, JSON_AT(spec->fields, "profileFloors"))
            judge_remainder(spec, floor);
    }
    REQUIRE(pods_placeholders() == slots, RULE_NO_LEAK, 0, "%d placeholders remain, not %" PRId64,
            pods_placeholders(), slots);
}
