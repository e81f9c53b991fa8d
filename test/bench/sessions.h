/* Claims through a shim, and their baseline: the same conditional PATCH, sent straight to the API
 * server. The baseline has an org of its own, whose pods the servers watch like any others. */
#pragma once

#include "bench/stage.h"

/* A call under the org PREFIX-INDEX. */
Shot shot_at_org(enum evhttp_cmd_type method, const char *prefix, size_t index, const char *path,
                 int expected);

/* Acquires, dealt out among the first `orgs` orgs of that prefix. */
Volley *acquires_new(size_t count, const char *prefix, size_t orgs);

/* These follow answered acquires. */
bool acquire_was_cold(const Shot *acquire);
Shot release_of(const Shot *acquire);
Volley *releases_of(const Volley *acquires);
Volley *renewals_of(const Volley *acquires);

/* The same as releases_of(), but ends the run if a session was not warm. */
Volley *warm_releases_of(const Volley *acquires);

typedef struct Baseline Baseline;

/* Stages the baseline's org and workers. No controller may be running. */
Baseline *baseline_new(size_t workers);

/* Claims all of its workers, and parks them again. Returns the claims. */
Volley *baseline_round(Baseline *baseline, Crowd crowd);

/* The times of one client's calls, in milliseconds. */
typedef struct Latencies {
    Samples claim, renewal, release, bare;
    Samples hop; /* GET /ready, for the way to the shim and back */
} Latencies;

/* The shim and the baseline take turns of ten calls, so that drift touches both alike. A block has
 * as many claims as the baseline has workers, and they are dealt out as by acquires_new(). */
Latencies latencies_measure(const Server *shim, Baseline *baseline, size_t blocks,
                            const char *prefix, size_t orgs);

/* A percentile over the baseline's, and the two as words for a row. */
double latency_ratio(Samples *samples, Samples *bare, double percent);
const char *latency_detail(Samples *samples, Samples *bare, double percent);
