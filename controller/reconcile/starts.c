#include "reconcile/starts.h"

#include "base/duration.h"
#include "base/log.h"
#include "model/org_index.h"
#include "policy/match.h"
#include "policy/prewarm.h"
#include "reconcile/requests.h"

#define FIRST_BACKOFF ((Millis)500)
#define LONGEST_BACKOFF (30 * SECOND)

static Metric phases = {
    .name = "hotpool_start_phase_seconds",
    .help = "How long new workers took to be scheduled, then to get an address, then to activate.",
    .type = METRIC_HISTOGRAM,
    .labels = {"phase"},
};

static Metric failures = {
    .name = "hotpool_start_failures_total",
    .help = "Workers that could not be created, or did not start.",
    .type = METRIC_COUNTER,
    .labels = {"namespace", "org"},
};

static Metric failing = {
    .name = "hotpool_start_failing",
    .help = "1 from a failed or stuck start until one succeeds or the org's version changes.",
    .type = METRIC_GAUGE,
    .labels = {"namespace", "org"},
};

void start_collect_metrics(const Org *org) {
    const char *const *labels = LABELS(org->pool->namespace, org->name);
    metric_set(&failing, labels, org_failure(org) != NULL);
    metric_declare(&failures, labels);
    metric_declare(&phases, LABELS("schedule"));
    metric_declare(&phases, LABELS("boot"));
    metric_declare(&phases, LABELS("activate"));
}

void start_clear_metrics(void) {
    metric_clear(&failing);
}

static void observe(const char *phase, Millis from, Millis to) {
    metric_observe(&phases, LABELS(phase), (double)millis_max(to - from, 0) / SECOND);
}

void start_succeeded(const Worker *worker) {
    const PodStatus *pod_status = &worker->pod_status;
    if (match_is_current(worker))
        org_set_failure(worker->org, NULL, 0);
    observe("schedule", worker->seen_at, pod_status->scheduled_at);
    observe("boot", pod_status->scheduled_at, pod_status->addressed_at);
    observe("activate", pod_status->addressed_at, worker->lifecycle.activated_at);
    LOG_INFO("worker started", "namespace", worker->org->pool->namespace, "org", worker->org->name,
             "pod", worker->name, "took",
             duration_format(millis_max(worker->lifecycle.activated_at - worker->seen_at, 0)).text);
}

static void fail_request(Leader *leader, const Org *org, RequestName name, const Notice *cause) {
    WorkerRequest *request = org_find_request(org, &name);
    if (request && !request->closed)
        request_answer(leader, request, cause);
}

static bool is_last_default_start(const Worker *failed) {
    const Org *org = failed->org;
    for (WorkerState state = 0; worker_state_is_starting(state); state++)
        WORKERS_FOREACH(worker, org, state)
            if (!worker->failed && match_is_compatible(worker, org->profile))
                return false;
    return profile_equal(failed->profile, org->profile);
}

void start_failed(Leader *leader, Worker *worker, const Notice *cause) {
    Org *org = worker->org;
    if (worker->failed || !match_is_current(worker))
        return;
    worker->failed = true;

    Millis now = clock_wall();
    org_set_failure(org, cause, now);
    /* Starts that were under way together count as one attempt. */
    if (worker->seen_at >= org->failure.retry_at)
        org->failure.streak++;
    org->failure.retry_at =
        now + backoff_delay(org->failure.streak, FIRST_BACKOFF, LONGEST_BACKOFF);

    metric_add(&failures, LABELS(org->pool->namespace, org->name), 1);
    LOG_WARN("worker failed to start", "namespace", org->pool->namespace, "org", org->name, "pod",
             worker->name, "reason", cause->reason, "cause", cause->message);
    AUTO(free) char *story = text_format("%s: %s", cause->reason, cause->message);
    leader_record_event(leader, org, true, "StartFailed", story);

    fail_request(leader, org, worker->lifecycle.request, cause);
    if (is_last_default_start(worker))
        fail_request(leader, org, request_name_for_ready(org), cause);
}

void start_failed_in_pod(Leader *leader, Worker *worker) {
    Notice cause = worker_notice(worker, REFUSAL_START_FAILED);
    Millis limit = worker->org->pool->spec.startup_timeout;
    if (clock_wall() >= worker->created + limit)
        cause = notice_of(cause.refusal, cause.reason, "%s (the startupTimeout of %s has passed)",
                          cause.message, duration_format(limit).text);
    start_failed(leader, worker, &cause);
}

void start_lost_early(Worker *worker) {
    Org *org = worker->org;
    EarlyLosses *losses = &org->early_losses;
    Millis now = clock_wall();
    if (worker->failed)
        return;
    worker->failed = true;
    if (!text_equal(losses->version.text, org->version.text) ||
        worker->seen_at > losses->retry_at + PREWARM_PROBATION)
        *losses = (EarlyLosses){.version = org->version};
    losses->streak += worker->seen_at >= losses->retry_at;
    losses->retry_at = now + backoff_delay(losses->streak, FIRST_BACKOFF, LONGEST_BACKOFF);
}

void start_note_trouble(Leader *leader, Org *org) {
    for (WorkerState state = 0; worker_state_is_starting(state); state++)
        WORKERS_FOREACH(worker, org, state) {
            if (!worker->pod_status.stuck || worker_is_leaving(worker) || !match_is_current(worker))
                continue;
            const Notice cause = worker_notice(worker, REFUSAL_NONE);
            const StartFailure *known = org_failure(org);
            if (!known || !text_equal(known->reason, cause.reason)) {
                org_set_failure(org, &cause, clock_wall());
                leader_record_event(leader, org, true, cause.reason, cause.message);
            }
            return;
        }
}
