/* Warm claims on one org: their latency, their rate and their cost. */
#include "bench/sessions.h"

enum {
    WORKERS = 1000,
    BLOCK = 50,
    BLOCKS = 24,
    CLAIMS_PER_ROUND = 320,
    ROUNDS = 7,
};

BENCHMARKS(claims);

static void report_latency(const Server *shim, Baseline *baseline) {
    Latencies times = latencies_measure(shim, baseline, BLOCKS, "org", 1);
    ROW("warm claim p50, one client, over a bare PATCH",
        latency_ratio(&times.claim, &times.bare, 50), "x", AT_MOST, 1.15,
        str("%s; GET /ready takes %.2f ms", latency_detail(&times.claim, &times.bare, 50),
            percentile(&times.hop, 50)));
    ROW("warm claim p99", latency_ratio(&times.claim, &times.bare, 99), "x", AT_MOST, 1.5,
        latency_detail(&times.claim, &times.bare, 99));
}

/* The span lasts until the statuses have caught up. */
static void report_cost(const Server *shim, size_t clients) {
    const Crowd crowd = crowd_at(target_of_shim(shim), clients);
    const char *who = clients == 1 ? "one client" : str("%zu clients", clients);
    stage_settle();
    const Usage before = usage_now();
    const Volley *claims = volley_run(acquires_new(WORKERS, "org", 1), crowd);
    run_for(1500);
    const Usage used = usage_since(before);
    ROW(str("API writes per warm claim, %s", who), used.writes / WORKERS, "", AT_MOST, 1.05,
        str("%.0f for %d claims", used.writes, WORKERS));
    ROW(str("CPU of both servers per 1,000 claims, %s", who), used.cpu_seconds * 1000 / WORKERS,
        "s", AT_MOST, 0.7);
    volley_run(warm_releases_of(claims), crowd_at(target_of_shim(shim), 16));
}

/* The median round counts, since the API server's garbage collector halves the rate of a few. */
static void report_rate(const Target shims[], size_t shim_count, size_t clients,
                        Baseline *baseline) {
    const Crowd callers = crowd_new(clients, shims, shim_count),
                patchers = crowd_at(target_of_api(), clients);
    Samples claiming = {0}, patching = {0};
    double writes = 0;
    volley_run(warm_releases_of(volley_run(acquires_new(clients, "org", 1), callers)), callers);
    volley_run(
        volley_of(clients, (Shot){.method = EVHTTP_REQ_GET, .path = "/livez", .expected = 200}),
        patchers);
    for (int round = 0; round < ROUNDS; round++) {
        const Usage before = usage_now();
        const Volley *claims = volley_run(acquires_new(CLAIMS_PER_ROUND, "org", 1), callers);
        writes += usage_since(before).writes;
        volley_run(warm_releases_of(claims), callers);
        samples_add(&claiming, CLAIMS_PER_ROUND / claims->seconds);
        samples_add(&patching, CLAIMS_PER_ROUND / baseline_round(baseline, patchers)->seconds);
    }
    ROW(str("claims a second, %zu clients, %s, over bare PATCHes", clients,
            shim_count > 1 ? "three shims" : "one shim"),
        latency_ratio(&claiming, &patching, 50), "x", AT_LEAST, shim_count > 1 ? 0.8 : 0.9,
        str("%.0f/s over %.0f/s; %.2f writes each", percentile(&claiming, 50),
            percentile(&patching, 50), writes / ROUNDS / CLAIMS_PER_ROUND));
}

Test(claims, on_one_org) {
    stage_pool(false, NULL);
    stage_orgs("org", 1, NULL);
    stage_workers("org", WORKERS);
    Baseline *block = baseline_new(BLOCK), *round = baseline_new(CLAIMS_PER_ROUND);
    stage_controller();
    const Server *shim = stage_shim(true);
    stage_settle();

    report_latency(shim, block);
    report_cost(shim, 1);
    report_cost(shim, 16);
    Target shims[3] = {target_of_shim(shim)};
    report_rate(shims, 1, 16, round);
    report_rate(shims, 1, 64, round);
    shims[1] = target_of_shim(stage_shim(true));
    shims[2] = target_of_shim(stage_shim(true));
    report_rate(shims, 3, 16, round);
    report_rate(shims, 3, 64, round);
}
