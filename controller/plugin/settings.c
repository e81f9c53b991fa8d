#include "plugin/settings.h"

#include "model/org_index.h"
#include "plugin/retirement_forecast.h"
#include "policy/floor.h"
#include "policy/floor_max_idle.h"
#include "policy/plan.h"

#include <inttypes.h>

static void add(Json *settings, const char *name, Phrase message) {
    json_append(settings,
                JSON_OBJECT({"name", json_string(name)}, {"message", json_string(message.text)}));
}

static Phrase ceiling_phrase(const Footprint *ceiling) {
    const Phrase cpu = phrase(", %s cpu", quantity_format(ceiling->size.cpu, RESOURCE_CPU).text);
    const Phrase memory =
        phrase(", %s", quantity_format(ceiling->size.memory, RESOURCE_MEMORY).text);
    return phrase("Parked workers are held to%s.",
                  phrase("%s%s%s",
                         ceiling->workers == UNLIMITED
                             ? ""
                             : phrase(", %s", counted(ceiling->workers, "worker").text).text,
                         ceiling->size.cpu == UNLIMITED ? "" : cpu.text,
                         ceiling->size.memory == UNLIMITED ? "" : memory.text)
                          .text +
                      1);
}

static Phrase lapse_phrase(const Org *org, Millis now) {
    const DurationText limit = duration_format(org->spec.floor_max_idle);
    Millis at = floor_lapses_at(org);
    if (at <= now)
        return phrase("Floors and prewarm lapsed %s ago, after %s without a session.",
                      rough_duration(now - at).text, limit.text);
    return phrase("Floors and prewarm lapse after %s without a session%s.", limit.text,
                  at < NEVER ? phrase(", which is in %s", rough_duration(at - now).text).text : "");
}

/* The leader's back-off is in its memory alone, so it is inferred from the failure. */
static Phrase prewarm_phrase(const Org *org, Millis now) {
    AUTO(plan_free)
    Plan *plan = plan_new(org, &(PlanInputs){.now = now, .leases_safe_until = NEVER});
    if (plan->prewarming.hold == PREWARM_PACED && org_current_failure(org, org->last_failure))
        plan->prewarming.hold = PREWARM_BACKING_OFF;
    return phrase("Starts workers to keep %" PRId64 " free; %s.", org->spec.prewarm,
                  prewarm_condition(org, &plan->prewarming).message);
}

static void describe_org(Json *settings, const Org *org, Millis now) {
    const OrgSpec *spec = &org->spec;
    const Footprint *ceiling = &spec->max_hot_idle;
    add(settings, "profile",
        phrase("%s, at version %s.", profile_phrase(org->profile).text,
               text_or(org->version.text, "(none yet)")));
    add(settings, "ttl",
        phrase("A released worker is parked for %s.", duration_format(org->ttl).text));
    add(settings, "floor",
        spec->floor ? phrase("Up to %s kept past the TTL.", counted(spec->floor, "worker").text)
                    : phrase("None."));
    for (size_t i = 0; i < spec->profile_floor_count; i++)
        add(settings, "profileFloors",
            phrase("Up to %s of %s kept past the TTL.",
                   counted(spec->profile_floors[i].workers, "worker").text,
                   profile_phrase(spec->profile_floors[i].profile).text));
    if (spec->prewarm)
        add(settings, "prewarm", prewarm_phrase(org, now));
    if (spec->floor_max_idle != NEVER)
        add(settings, "floorMaxIdle", lapse_phrase(org, now));
    if (ceiling->workers != UNLIMITED || ceiling->size.cpu != UNLIMITED ||
        ceiling->size.memory != UNLIMITED)
        add(settings, "maxHotIdle", ceiling_phrase(ceiling));
    if (spec->max_workers != UNLIMITED)
        add(settings, "org cap",
            phrase("%" PRId64 " of %" PRId64 " in sessions or starting.",
                   org->workers[WORKER_HOT].count + org_starting_count(org), spec->max_workers));
}

static void describe_pool(Json *settings, const Pool *pool) {
    const PoolSpec *spec = &pool->spec;
    add(settings, "pool cap",
        phrase("%" PRId64 " of %" PRId64 " pods in pool %s.", pool_size(pool), spec->max_workers,
               pool->name));
    if (spec->spawn_delay)
        add(settings, "spawnDelay",
            phrase("While a worker is busy, a request waits %s for it before a pod is started.",
                   duration_format(spec->spawn_delay).text));
    if (spec->max_worker_age != NEVER)
        add(settings, "maxWorkerAge",
            phrase("A worker older than %s is retired once it is parked, floor or not.",
                   duration_format(spec->max_worker_age).text));
    if (spec->pin_floor_workers)
        add(settings, "pinFloorWorkers",
            phrase("Autoscalers leave alone the workers that floors count on."));
    if (spec->protect_sessions)
        add(settings, "protectSessions", phrase("A node's drain waits for sessions to end."));
    if (spec->headroom.slots)
        add(settings, "headroom",
            phrase("%" PRId64 " of %s running, to hold room on nodes for new workers.",
                   status_count_of(&pool->meta, "headroom"),
                   counted(spec->headroom.slots, "placeholder").text));
}

Json *settings_describe(const Org *org, Millis now) {
    Json *settings = json_empty_array();
    if (org->pool->exists && !org->pool->spec.problem && !org->spec.problem) {
        describe_org(settings, org, now);
        describe_pool(settings, org->pool);
    }
    return settings;
}
