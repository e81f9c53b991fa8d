/* Many cold acquires at once, and what they do to the warm claims of another org. */
#include "bench/sessions.h"

#include "model/keys.h"

enum {
    ACQUIRES = 500,
    ORGS_IN_BURST = 50,
    CREATORS = 16,
    ROUNDS = 3,
    CALM_CLAIMS = 30,
};

#define PAUSE_BETWEEN_CLAIMS ((Millis)25)

BENCHMARKS(burst);

/* A warm claim, and beside it a bare PATCH, which shows what the API server alone does to it. */
typedef struct LatencyProbe {
    Crowd caller, patcher;
    Baseline *baseline;
} LatencyProbe;

static void probe_once(const LatencyProbe *probe, Latencies *times) {
    const Volley *claim = volley_run(acquires_new(1, "warm", 1), probe->caller);
    samples_add_volley(&times->claim, claim);
    volley_run(warm_releases_of(claim), probe->caller);
    run_for(PAUSE_BETWEEN_CLAIMS);
    samples_add_volley(&times->bare, baseline_round(probe->baseline, probe->patcher));
    run_for(PAUSE_BETWEEN_CLAIMS);
}

/* A worker's pod, but without the label by which the servers would watch it. */
static Volley *bare_creates(int round) {
    AUTO(fleet_free) Fleet *fleet = stage_observe(NULL, NULL);
    Volley *creates = volley_new(ACQUIRES);
    for (size_t i = 0; i < ACQUIRES; i++) {
        Shot *create = &creates->shots[i];
        AUTO(json_free)
        Json *pod = stage_pod(fleet, fleet_org_named(fleet, test_namespace(), "warm-0"),
                              str("bare-%d-%zu", round, i));
        json_object_object_del(JSON_AT(pod, "metadata", "labels"), LABEL_POOL);
        *create = shot_creating(PODS, pod);
    }
    return creates;
}

static void await_node(int round) {
    for (size_t i = ACQUIRES - CREATORS; i < ACQUIRES; i++)
        EVENTUALLY(JSON_STRING(api_get(PODS, str("bare-%d-%zu", round, i)), "status", "podIP"));
}

Test(burst, of_cold_acquires) {
    stage_pool(false, NULL);
    stage_orgs("warm", 1, NULL);
    stage_orgs("cold", ORGS_IN_BURST, NULL);
    stage_workers("warm", 5);
    Baseline *baseline = baseline_new(1);
    stage_controller();
    const Target shim = target_of_shim(stage_shim(true));
    const LatencyProbe probe = {crowd_at(shim, 1), crowd_at(target_of_api(), 1), baseline};
    const Crowd herd = crowd_at(shim, ACQUIRES), creators = crowd_at(target_of_api(), CREATORS);
    volley_run(volley_of(ACQUIRES, shot_at_org(EVHTTP_REQ_GET, "warm", 0, "ready", 200)), herd);

    Latencies calm = {0}, meanwhile = {0};
    double acquiring = 0, creating = 0, writes = 0;
    for (int round = 0; round < ROUNDS; round++) {
        creating += volley_run(bare_creates(round), creators)->seconds;
        await_node(round);
        stage_settle();
        for (int i = 0; i < CALM_CLAIMS; i++)
            probe_once(&probe, &calm);

        const Usage before = usage_now();
        size_t claims_before = meanwhile.claim.count;
        const Volley *acquires = volley_start(acquires_new(ACQUIRES, "cold", ORGS_IN_BURST), herd);
        while (!volley_over(acquires))
            probe_once(&probe, &meanwhile);
        acquiring += acquires->seconds;
        stage_settle();
        writes += usage_since(before).writes - 2 * (double)(meanwhile.claim.count - claims_before);
    }
    ROW("500 cold acquires at once, over 500 bare pod creates", acquiring / creating, "x", AT_MOST,
        5,
        str("%.2f s over %.2f s; %.1f writes each, and the node's 2", acquiring / ROUNDS,
            creating / ROUNDS, writes / ROUNDS / ACQUIRES));
    ROW("warm claim p50 meanwhile, over that before",
        latency_ratio(&meanwhile.claim, &calm.claim, 50), "x", AT_MOST, 2,
        latency_detail(&meanwhile.claim, &calm.claim, 50));
    ROW("bare PATCH p50 meanwhile, over that before",
        latency_ratio(&meanwhile.bare, &calm.bare, 50), "x",
        .detail = latency_detail(&meanwhile.bare, &calm.bare, 50));
}
