/* A day of dashboard traffic for 50 orgs, under three policies at once, with real workers.
 *
 * The day has two clocks. Whatever takes minutes (the gaps between dashboards, and the TTL) runs
 * 400 times as fast as in life. Whatever takes seconds (a worker's start, and a query) runs 10
 * times as fast, since at 400 the servers' own few milliseconds would outweigh it. */
#include "bench/sessions.h"

#include <math.h>

enum {
    SEED = 7,
    TENANTS = 50,
    VISITS = 80,
    SLOW_SCALE = 400,
    FAST_SCALE = 10,
};

#define DAY (24 * HOUR / SLOW_SCALE)
#define ROLLOUT_AT (13 * HOUR / SLOW_SCALE)
#define TTL "'defaultWorkerTTL': '1500ms'"         /* ten minutes */
#define WORKER_ARGS "['--startup-delay', '400ms']" /* four seconds */

/* Each policy gets the same day a little later than the one before, so that their bursts differ. */
#define STAGGER ((Millis)700)

typedef struct Policy {
    const char *prefix, *name, *spec;
    size_t charts, finished, cold;
    Samples waits;
    double idle_seconds;
} Policy;

typedef struct Chart {
    Policy *policy;
    Client *client;
    Shot acquire, release;
    Millis query_time;
    Timer *timer;
} Chart;

BENCHMARKS(replay);

static void on_released(void *context) {
    ((Chart *)context)->policy->finished++;
}

static void on_acquired(void *context) {
    Chart *chart = context;
    chart->policy->cold += acquire_was_cold(&chart->acquire);
    samples_add(&chart->policy->waits, (chart->acquire.ended - chart->acquire.sent) * 1000);
    timer_start(chart->timer, chart->query_time);
}

static void advance(void *context) {
    Chart *chart = context;
    if (!chart->acquire.answer) {
        client_fire(chart->client, &chart->acquire, on_acquired, chart);
        return;
    }
    timer_free(chart->timer);
    chart->release = release_of(&chart->acquire);
    client_fire(chart->client, &chart->release, on_released, chart);
}

static double between(double low, double high) {
    return low + (high - low) * drand48();
}

/* A few orgs have most of the visits: the chance falls with the rank, as in Zipf's law. */
static size_t draw_tenant(void) {
    return (size_t)pow(TENANTS + 1, drand48()) - 1;
}

/* Four of five visits fall into office hours. */
static Millis draw_visit_time(void) {
    double hour = drand48() < 0.8 ? between(8, 18) : between(0, 23.5);
    return (Millis)(hour * HOUR / SLOW_SCALE);
}

/* A dashboard has two to four charts, which each ask for a session at once and query for 0.1-0.5 s.
 */
static void schedule_dashboard(Policy *policy, Target shim, size_t tenant, Millis at) {
    for (int charts = (int)between(2, 5); charts > 0; charts--) {
        Chart *chart = scratch_keep(
            NEW(Chart, .policy = policy, .client = client_new(shim),
                .acquire = shot_at_org(EVHTTP_REQ_POST, policy->prefix, tenant, "sessions", 201),
                .query_time = (Millis)between(100, 500) / FAST_SCALE),
            free);
        chart->timer = timer_new(advance, chart);
        timer_start(chart->timer, at);
        policy->charts++;
    }
}

/* A visit opens one to three dashboards, two to eight minutes apart. */
static void schedule_day(Policy *policy, Target shim, Millis delay) {
    srand48(SEED);
    for (int visit = 0; visit < VISITS; visit++) {
        size_t tenant = draw_tenant();
        Millis at = delay + draw_visit_time();
        for (int dashboards = (int)between(1, 4); dashboards > 0; dashboards--) {
            schedule_dashboard(policy, shim, tenant, at);
            at += (Millis)(between(2, 8) * MINUTE / SLOW_SCALE);
        }
    }
}

/* Every org had a session the day before. */
static void live_through_yesterday(const Policy *policy, Target shim) {
    const Crowd crowd = crowd_at(shim, TENANTS / 2);
    volley_run(releases_of(volley_run(acquires_new(TENANTS, policy->prefix, TENANTS), crowd)),
               crowd);
}

static void count_idleness(Policy *policy, const Pool *pool, double seconds) {
    ORGS_FOREACH(org, pool)
        if (org_has_prefix(org, policy->prefix))
            policy->idle_seconds += (double)org->workers[WORKER_HOT_IDLE].count * seconds;
}

static void report(Policy *policy) {
    ROW(str("%s: sessions that started cold", policy->name),
        100.0 * (double)policy->cold / (double)policy->charts, "%",
        .detail = str("%zu of %zu", policy->cold, policy->charts));
    ROW(str("%s: p99 wait, where a start takes 400 ms", policy->name),
        percentile(&policy->waits, 99), "ms",
        .detail = str("p50 %.0f ms, p90 %.0f ms", percentile(&policy->waits, 50),
                      percentile(&policy->waits, 90)));
    ROW(str("%s: idle worker-hours", policy->name), policy->idle_seconds * SLOW_SCALE / 3400, "h");
}

Test(replay, of_a_day) {
    Policy policies[] = {
        {.prefix = "ttl", .name = "TTL only", .spec = TTL},
        {.prefix = "floor", .name = "a floor of 1", .spec = TTL ", 'defaultWorkerMinHotIdle': 1"},
        {.prefix = "prewarm", .name = "prewarm: 1", .spec = TTL ", 'prewarm': 1"},
    };
    Policy *const end = policies + COUNT_OF(policies);
    stage_pool(true, WORKER_ARGS);
    api_patch(POOLS, POOL, "{'spec': {'versionReapInterval': '10ms'}}");
    for (Policy *policy = policies; policy < end; policy++)
        stage_orgs(policy->prefix, TENANTS, policy->spec);
    stage_controller();
    const Target shim = target_of_shim(stage_shim(false));
    for (Policy *policy = policies; policy < end; policy++)
        live_through_yesterday(policy, shim);
    stage_settle();

    AUTO(fleet_free) Fleet *fleet = stage_observe(NULL, NULL);
    const Pool *pool = stage_pool_in(fleet);
    for (Policy *policy = policies; policy < end; policy++)
        schedule_day(policy, shim, (policy - policies) * STAGGER);
    bool rolled_out = false;
    for (Millis dawn = clock_steady(), now = dawn; now < dawn + DAY;) {
        if (!rolled_out && now >= dawn + ROLLOUT_AT)
            stage_roll_out(pool);
        rolled_out = now >= dawn + ROLLOUT_AT;
        run_for(20);
        Millis step = clock_steady() - now;
        now += step;
        for (Policy *policy = policies; policy < end; policy++)
            count_idleness(policy, pool, (double)step / SECOND);
    }
    for (Policy *policy = policies; policy < end; policy++) {
        RUN_UNTIL(policy->finished == policy->charts);
        report(policy);
    }
}
