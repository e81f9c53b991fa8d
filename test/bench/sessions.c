#include "bench/sessions.h"

#include "model/transition.h"

enum {
    CALLS_PER_TURN = 10
};

struct Baseline {
    Worker **workers;
    size_t count;
};

Shot shot_at_org(enum evhttp_cmd_type method, const char *prefix, size_t index, const char *path,
                 int expected) {
    return (Shot){
        .method = method,
        .expected = expected,
        .path = str("/v1/namespaces/%s/orgs/%s-%zu/%s", test_namespace(), prefix, index, path)};
}

Volley *acquires_new(size_t count, const char *prefix, size_t orgs) {
    Volley *acquires = volley_new(count);
    for (size_t i = 0; i < count; i++)
        acquires->shots[i] = shot_at_org(EVHTTP_REQ_POST, prefix, i % orgs, "sessions", 201);
    return acquires;
}

static const char *session_field(const Shot *acquire, const char *key) {
    AUTO(json_free) Json *session = json_parse_trusted(acquire->answer);
    return str("%s", JSON_STRING(session, key));
}

bool acquire_was_cold(const Shot *acquire) {
    return text_equal(session_field(acquire, "source"), "cold");
}

Shot release_of(const Shot *acquire) {
    return (Shot){.method = EVHTTP_REQ_DELETE,
                  .path = str("%s/%s", acquire->path, session_field(acquire, "id")),
                  .expected = 204};
}

static Shot renewal_of(const Shot *acquire) {
    return (Shot){.method = EVHTTP_REQ_POST,
                  .path = str("%s/renew", release_of(acquire).path),
                  .expected = 200};
}

static Volley *follow(const Volley *acquires, Shot (*sequel)(const Shot *acquire)) {
    Volley *volley = volley_new(acquires->count);
    for (size_t i = 0; i < acquires->count; i++)
        volley->shots[i] = sequel(&acquires->shots[i]);
    return volley;
}

Volley *releases_of(const Volley *acquires) {
    return follow(acquires, release_of);
}

Volley *renewals_of(const Volley *acquires) {
    return follow(acquires, renewal_of);
}

Volley *warm_releases_of(const Volley *acquires) {
    for (size_t i = 0; i < acquires->count; i++)
        cr_assert(!acquire_was_cold(&acquires->shots[i]), "a claim was cold");
    return releases_of(acquires);
}

static void free_worker(void *worker) {
    worker_free(worker);
}

Baseline *baseline_new(size_t workers) {
    static unsigned count;
    const char *prefix = str("bare%u", count++);
    stage_orgs(prefix, 1, NULL);
    stage_workers(prefix, (int64_t)workers);

    Baseline *baseline = scratch_keep(NEW(Baseline, .count = 0), free);
    baseline->workers = scratch_keep(memory_zeroed(workers, sizeof(Worker *)), free);
    Json *pods = api_list(PODS, str("hotpool.dev/org=%s-0", prefix));
    JSON_FOREACH(pod, pods) {
        Worker *worker = scratch_keep(NEW(Worker, .org = NULL), free_worker);
        worker_decode(worker, pod, clock_wall());
        baseline->workers[baseline->count++] = worker;
    }
    return baseline;
}

static Volley *moves_to(const Baseline *baseline, WorkerState state) {
    const SessionTerms terms = {{"0123456789abcdef0123456789abcdef"},
                                5 * MINUTE,
                                TTL_INHERITED,
                                str("system:serviceaccount:%s:gateway", test_namespace())};
    Volley *patches = volley_new(baseline->count);
    for (size_t i = 0; i < baseline->count; i++) {
        const Worker *worker = baseline->workers[i];
        const Transition move = state == WORKER_HOT
                                    ? transition_claim(worker, &terms, clock_wall())
                                    : transition_to(worker, state, CAUSE_RELEASED, clock_wall());
        AUTO(json_free) Json *patch = transition_patch(worker, &move);
        patches->shots[i] = (Shot){.method = EVHTTP_REQ_PATCH,
                                   .path = api_path(PODS, worker->name),
                                   .body = str("%s", json_text(patch)),
                                   .expected = 200};
    }
    return patches;
}

static void take_in(Baseline *baseline, const Volley *patches) {
    for (size_t i = 0; i < baseline->count; i++) {
        AUTO(json_free) Json *pod = json_parse_trusted(patches->shots[i].answer);
        worker_decode(baseline->workers[i], pod, clock_wall());
    }
}

static void park_again(Baseline *baseline, const Volley *claims, Crowd crowd) {
    take_in(baseline, claims);
    take_in(baseline, volley_run(moves_to(baseline, WORKER_HOT_IDLE), crowd));
}

Volley *baseline_round(Baseline *baseline, Crowd crowd) {
    Volley *claims = volley_run(moves_to(baseline, WORKER_HOT), crowd);
    park_again(baseline, claims, crowd);
    return claims;
}

static void run_part(const Volley *volley, size_t from, size_t count, Crowd crowd) {
    volley_run(&(Volley){.shots = volley->shots + from, .count = count}, crowd);
}

Latencies latencies_measure(const Server *shim, Baseline *baseline, size_t blocks,
                            const char *prefix, size_t orgs) {
    const Crowd caller = crowd_at(target_of_shim(shim), 1), patcher = crowd_at(target_of_api(), 1);
    Latencies latencies = {0}, warming_up = {0};
    for (size_t block = 0; block <= blocks; block++) {
        Latencies *into = block ? &latencies : &warming_up;
        const Volley *claims = acquires_new(baseline->count, prefix, orgs);
        const Volley *patches = moves_to(baseline, WORKER_HOT);
        for (size_t done = 0; done < baseline->count; done += CALLS_PER_TURN) {
            run_part(claims, done, CALLS_PER_TURN, caller);
            samples_add_volley(
                &into->hop,
                volley_run(volley_of(1, shot_at_org(EVHTTP_REQ_GET, prefix, 0, "ready", 200)),
                           caller));
            run_part(patches, done, CALLS_PER_TURN, patcher);
        }
        samples_add_volley(&into->claim, claims);
        samples_add_volley(&into->bare, patches);
        if (block % 4 == 1)
            samples_add_volley(&into->renewal, volley_run(renewals_of(claims), caller));
        samples_add_volley(&into->release, volley_run(warm_releases_of(claims), caller));
        park_again(baseline, patches, patcher);
    }
    return latencies;
}

double latency_ratio(Samples *samples, Samples *bare, double percent) {
    return percentile(samples, percent) / percentile(bare, percent);
}

const char *latency_detail(Samples *samples, Samples *bare, double percent) {
    return str("%.2f ms over %.2f ms", percentile(samples, percent), percentile(bare, percent));
}
