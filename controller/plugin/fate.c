/* When a parked worker goes depends on its TTL, its age, its health, the floors, the ceiling and on
 * which others go before it. So rather than restate those rules, this plays the controller's own
 * plan forward, from each review to the next, as if no session began or ended. The version reaper
 * serves the whole pool and is left out: an outdated worker may go sooner. */
#include "plugin/fate.h"

#include "http/client.h"
#include "model/roster.h"
#include "plugin/document.h"
#include "policy/floor.h"
#include "policy/health.h"
#include "policy/match.h"
#include "policy/plan.h"

#include <inttypes.h>

/* An org with thousands of parked workers is played in coarser steps, a second for 10,000. */
enum {
    WORKERS_PER_MILLISECOND = 10
};

static Millis play_review(Org *org, Millis at, Millis now) {
    AUTO(plan_free)
    Plan *plan = plan_new(org, &(Circumstances){.now = at, .leases_safe_until = NEVER});
    for (size_t i = 0; at == now && i < plan->spared_count; i++)
        sighting_of(plan->spared[i])->protected = true;
    for (size_t i = 0; i < plan->step_count; i++) {
        const Step *step = &plan->steps[i];
        if (step->kind != STEP_MOVE || step->transition.to.state != WORKER_RETIRED)
            continue;
        bool parked = step->worker->standing.state == WORKER_HOT_IDLE;
        if (!parked && at > now)
            continue;
        sighting_of(step->worker)->ends_at = at;
        sighting_of(step->worker)->end = step->transition.cause;
        if (parked) {
            roster_remove(step->worker);
            roster_defer(org, step->worker);
        }
    }
    return plan->review_at;
}

void fates_foresee(Survey *survey) {
    for (Org *org = survey->orgs; org; org = org->hh.next) {
        Millis stride = org->workers[WORKER_HOT_IDLE].count / WORKERS_PER_MILLISECOND;
        Millis at = survey->now;
        do
            at = millis_max(play_review(org, at, survey->now), at + stride);
        while (at < NEVER && org->workers[WORKER_HOT_IDLE].count);
        roster_refile(org);
    }
}

Phrase profile_phrase(Profile profile) {
    return phrase("%s cpu, %s", quantity_format(profile.cpu, RESOURCE_CPU).text,
                  quantity_format(profile.memory, RESOURCE_MEMORY).text);
}

static bool is_outdated(const Worker *worker) {
    return org_is_settled(worker->org) && !match_is_current(worker);
}

static bool is_unready(const Worker *worker, Millis now) {
    WorkerState state = worker->standing.state;
    return (state == WORKER_HOT || state == WORKER_HOT_IDLE) && !health_is_good(worker, now);
}

/* Whether a floor keeps it past its TTL, now or later. */
static bool outlasts_ttl(const Sighting *sighting) {
    const Worker *worker = &sighting->worker;
    Millis expiry = floor_expiry(worker);
    return sighting->protected ||
           (match_is_current(worker) && floor_for(worker->org, worker->profile, expiry) > 0 &&
            sighting->ends_at >
                expiry + worker->org->workers[WORKER_HOT_IDLE].count / WORKERS_PER_MILLISECOND);
}

/* The setting that keeps it. */
static Phrase keeper_of(const Worker *worker, Millis now) {
    const OrgSpec *spec = &worker->org->spec;
    int64_t size = floor_for(worker->org, worker->profile, now);
    bool is_default = profile_equal(worker->profile, worker->org->profile);
    if (is_default && size == spec->floor)
        return phrase("the floor of %" PRId64, size);
    return phrase(is_default && size == spec->prewarm ? "the prewarm of %" PRId64
                                                      : "the profile floor of %" PRId64,
                  size);
}

/* Its notice, without the worker's name in front. */
static Phrase condition_of(const Worker *worker) {
    const Notice notice = worker_notice(worker, REFUSAL_NONE);
    return phrase("%s (%s)", strchr(notice.message, ':') + 2, notice.reason);
}

static Phrase end_reason(const Sighting *sighting) {
    const Worker *worker = &sighting->worker;
    const Org *org = worker->org;
    switch (sighting->end) {
    case CAUSE_EXPIRED:
        if (!outlasts_ttl(sighting))
            return phrase("its TTL of %s is up",
                          duration_format(floor_expiry(worker) - worker->standing.since).text);
        if (sighting->ends_at < floor_lapses_at(org))
            return phrase("other workers fill the floor");
        return phrase("the org has had no session for its floorMaxIdle of %s",
                      duration_format(org->spec.floor_max_idle).text);
    case CAUSE_TOO_OLD:
        return phrase("it has reached the pool's maxWorkerAge of %s",
                      duration_format(org->pool->spec.max_worker_age).text);
    case CAUSE_OVER_CEILING:
        return phrase("the org has more parked than its maxHotIdle allows");
    case CAUSE_OVER_CAP:
        return phrase("the org has its maxWorkers parked already");
    case CAUSE_UNREADY:
        return phrase("it has been unready for %s", duration_format(UNREADY_LIMIT).text);
    case CAUSE_DRAINED:
        return phrase("its org or its pool is being deleted");
    case CAUSE_OUTDATED:
        return phrase("it is of an old version");
    case CAUSE_RESET_FAILED:
        return phrase("its release was never finished");
    default:
        return condition_of(worker);
    }
}

static Phrase parked_brief(const Sighting *sighting, Millis now) {
    const Worker *worker = &sighting->worker;
    const DurationText left = rough_duration(sighting->ends_at - now);
    if (!org_is_settled(worker->org) && sighting->ends_at == NEVER)
        return phrase("not while the org has no version");
    if (is_outdated(worker))
        return phrase("within %s (outdated)", left.text);
    if (!outlasts_ttl(sighting) || is_unready(worker, now))
        return sighting->end == CAUSE_EXPIRED
                   ? phrase("in %s", left.text)
                   : phrase("in %s (%s)", left.text, cause_name(sighting->end));
    const Phrase kept = sighting->ends_at == NEVER ? phrase("kept by floor")
                                                   : phrase("kept by floor for %s", left.text);
    return sighting->protected ? kept
                               : phrase("in %s, then kept by floor",
                                        rough_duration(floor_expiry(worker) - now).text);
}

Phrase fate_brief(const Sighting *sighting, Millis now) {
    const Worker *worker = &sighting->worker;
    const Standing *standing = &worker->standing;
    if (standing->state == WORKER_RETIRED)
        return phrase("leaving");
    if (sighting->ends_at <= now)
        return phrase("now (%s)", cause_name(sighting->end));
    if (standing->state == WORKER_HOT_IDLE)
        return parked_brief(sighting, now);
    if (standing->state != WORKER_HOT)
        return phrase("starting (%s)", worker_notice(worker, REFUSAL_NONE).reason);
    if (!standing->session.text[0])
        return phrase("being reset");
    return standing->deadline > now
               ? phrase("lease ends in %s", rough_duration(standing->deadline - now).text)
               : phrase("lease has run out");
}

static Phrase parked_outlook(const Sighting *sighting, Millis now) {
    const Worker *worker = &sighting->worker;
    const DurationText left = rough_duration(sighting->ends_at - now);
    const Phrase end = sighting->ends_at == NEVER ? (Phrase){""}
                                                  : phrase(" It goes in %s, when %s.", left.text,
                                                           end_reason(sighting).text);
    if (is_outdated(worker))
        return phrase(" It is of an old version, so no session gets it. The pool retires one such "
                      "every %s, and this one within %s.",
                      duration_format(worker->org->pool->spec.reap_interval).text, left.text);
    if (is_unready(worker, now))
        return phrase(" It is not Ready, so no session gets it.%s", end.text);
    if (!org_is_settled(worker->org))
        return phrase(" No TTL runs out while the org has no version.%s", end.text);
    if (sighting->protected)
        return phrase(" Its TTL is up, and %s keeps it.%s", keeper_of(worker, now).text, end.text);
    if (outlasts_ttl(sighting))
        return phrase(" Its TTL is up in %s, and then %s keeps it.%s",
                      rough_duration(floor_expiry(worker) - now).text, keeper_of(worker, now).text,
                      end.text);
    return end;
}

static Phrase session_story(const Worker *worker, Millis now) {
    const Standing *standing = &worker->standing;
    if (!standing->session.text[0])
        return phrase("Its session has ended, and it is being reset.");
    return phrase("In a session for %s%s%s. %s%s", rough_duration(now - standing->since).text,
                  worker->holder ? ", held by " : "", text_or(worker->holder, ""),
                  standing->deadline > now ? phrase("The lease ends in %s unless it is renewed.",
                                                    rough_duration(standing->deadline - now).text)
                                                 .text
                                           : "The lease has run out, so it is about to be retired.",
                  is_unready(worker, now) ? " It is not Ready."
                  : is_outdated(worker)   ? " It is of an old version, and gets no other session."
                                          : "");
}

Phrase fate_story(const Sighting *sighting, Millis now) {
    const Worker *worker = &sighting->worker;
    const Standing *standing = &worker->standing;
    const DurationText since = rough_duration(now - standing->since);
    if (standing->state == WORKER_RETIRED)
        return phrase("Retired %s ago. It holds a place in the pool until its pod is gone.",
                      since.text);
    if (sighting->ends_at <= now)
        return phrase("Due to be retired: %s.", end_reason(sighting).text);
    if (standing->state == WORKER_HOT)
        return session_story(worker, now);
    if (standing->state != WORKER_HOT_IDLE)
        return phrase("Starting for %s: %s.", rough_duration(now - worker->created).text,
                      condition_of(worker).text);
    return phrase("Parked for %s%s.%s%s", since.text,
                  profile_equal(worker->profile, worker->org->profile)
                      ? ""
                      : phrase(", for requests of %s", profile_phrase(worker->profile).text).text,
                  parked_outlook(sighting, now).text,
                  standing->evictable ? "" : " It is pinned: autoscalers leave it alone.");
}

Style fate_style(const Sighting *sighting, Millis now) {
    const Worker *worker = &sighting->worker;
    if (worker->standing.state == WORKER_RETIRED)
        return STYLE_DIM;
    if (worker->vitals.troubled || worker->vitals.exited || is_unready(worker, now))
        return STYLE_BAD;
    if (worker_state_is_starting(worker->standing.state) || is_outdated(worker))
        return STYLE_WARY;
    return worker->standing.state == WORKER_HOT_IDLE ? STYLE_GOOD : STYLE_PLAIN;
}

Json *fate_encode(const Sighting *sighting, Millis now) {
    const Worker *worker = &sighting->worker;
    const Standing *standing = &worker->standing;
    const Org *org = worker->org;
    bool parked = standing->state == WORKER_HOT_IDLE;
    return JSON_OBJECT(
        {"name", json_string(worker->name)}, {"namespace", json_string(org->pool->namespace)},
        {"org", json_string(org->name)}, {"pool", json_string(org->pool->name)},
        {"state", json_string(worker_state_name(standing->state))},
        {"since", document_instant(standing->since)}, {"profile", profile_encode(worker->profile)},
        {"version", json_string(worker->version.text)},
        {"outdated", json_boolean(is_outdated(worker))},
        {"address", worker->ip ? json_string(host_port(worker->ip, worker->port).text) : NULL},
        {"node", json_string(sighting->node)}, {"sessions", json_int(standing->epoch)},
        {"holder", json_string(worker->holder)},
        {"leaseExpiresAt",
         document_instant(standing->state == WORKER_HOT ? standing->deadline : 0)},
        {"expiresAt", document_instant(parked ? floor_expiry(worker) : 0)},
        {"floorProtected", json_boolean(sighting->protected)},
        {"pinned", json_boolean(parked && !standing->evictable)},
        {"retiresAt", document_instant(sighting->ends_at)},
        {"retirementReason", json_string(sighting->end ? cause_name(sighting->end) : NULL)},
        {"explanation", json_string(fate_story(sighting, now).text)});
}
