#include "admission/waiter.h"

#include "admission/claim.h"
#include "admission/dispatch.h"
#include "admission/hold.h"
#include "policy/match.h"
#include "policy/overrides.h"

/* What a claim that is under way at the timeout gets to finish. */
#define OVERTIME SECOND

static Metric durations = {
    .name = "hotpool_acquire_duration_seconds",
    .help = "From a request for a session to its grant, by where the worker came from.",
    .type = METRIC_HISTOGRAM,
    .labels = {"source"},
};

static Metric sessions = {
    .name = "hotpool_sessions_total",
    .help = "Sessions granted, by where the worker came from.",
    .type = METRIC_COUNTER,
    .labels = {"namespace", "org", "source"},
};

void waiter_declare_metrics(const Org *org) {
    for (SessionSource source = SOURCE_PARKED; source <= SOURCE_COLD; source++) {
        metric_declare(&durations, LABELS(session_source_name(source)));
        metric_declare(&sessions,
                       LABELS(org->pool->namespace, org->name, session_source_name(source)));
    }
}

static void waiter_free(Waiter *waiter) {
    OrgQueue *queue = waiter->queue;
    if (waiter->claim)
        claim_orphan(waiter->claim);
    else
        DL_DELETE(queue->waiters, &waiter->queued);
    queue->waiting--;
    queue->admission->session_waiters--;
    org_queue_wake(queue);
    timer_free(waiter->timer);
    free(waiter->progress);
    free(waiter);
}

static void on_hung_up(void *context) {
    Waiter *waiter = context;
    Millis now = clock_wall();
    waiter->queue->gave_up_at = now;
    hang_ups_note(&waiter->queue->hang_ups, now - waiter->queued.arrived_at, now);
    waiter_free(waiter);
}

void waiter_refuse(Waiter *waiter, Refusal refusal) {
    caller_refuse(waiter->caller, waiter->queue->org, refusal);
    waiter_free(waiter);
}

static void on_timeout(void *context) {
    Waiter *waiter = context;
    if (waiter->claim && !waiter->overtime) {
        waiter->overtime = true;
        timer_start(waiter->timer, OVERTIME);
        return;
    }
    const Progress slow = progress_new("Claiming", "the API server is slow to answer");
    waiter->queue->gave_up_at = clock_wall();
    waiter_refuse(waiter,
                  org_queue_timeout(waiter->queue, waiter->options.timeout,
                                    waiter->progress && !waiter->claim ? waiter->progress : &slow));
}

void waiter_report(Waiter *waiter, Progress progress) {
    if (waiter->progress && progress_equal(waiter->progress, &progress))
        return;
    free(waiter->progress);
    waiter->progress = memory_copy(&progress, sizeof progress);
    waiter->caller->on->progress(&progress, waiter->caller->context);
}

static int by_arrival(QueuedCaller *a, QueuedCaller *b) {
    return waiter_of(a)->arrival < waiter_of(b)->arrival ? -1 : 1;
}

void waiter_set_claim(Waiter *waiter, struct Claim *claim) {
    waiter->claim = claim;
    if (claim)
        DL_DELETE(waiter->queue->waiters, &waiter->queued);
    else
        DL_INSERT_INORDER(waiter->queue->waiters, &waiter->queued, by_arrival);
}

void waiter_grant(Waiter *waiter, const SessionGrant *grant) {
    const Org *org = grant->worker->org;
    const char *source = session_source_name(grant->source);
    waiter->caller->on->granted(grant, waiter->caller->context);
    if (waiter->options.hold)
        hold_start(waiter->queue->admission, waiter->caller, grant->worker, grant->id);
    metric_observe(&durations, LABELS(source), clock_seconds() - waiter->options.arrived);
    if (org->exists)
        metric_add(&sessions, LABELS(org->pool->namespace, org->name, source), 1);
    waiter_free(waiter);
}

/* Other orgs' floods must not cost this one a worker that is there for the taking. */
static Refusal check_limits(const OrgQueue *queue, Profile profile) {
    const Refusal refusal = org_queue_check_limits(queue);
    bool warm = refusal.code && !queue->waiters &&
                queue->waiting < queue->admission->options.max_waiters_per_org &&
                match_next_parked(queue->org, NULL, profile, clock_wall());
    return warm ? NO_REFUSAL : refusal;
}

static Refusal check(const OrgQueue *queue, const AcquireOptions *options) {
    const Org *org = queue->org;
    Refusal refusal = overrides_check(org, options->profile, options->ttl);
    if (!refusal.code)
        refusal = admission_refusal(queue->admission, org);
    return refusal.code ? refusal : check_limits(queue, profile_or(options->profile, org->profile));
}

void admission_acquire(Admission *admission, Org *org, const AcquireOptions *options,
                       Caller *caller) {
    OrgQueue *queue = org_queue_of(admission, org);
    const Refusal refusal = check(queue, options);
    if (refusal.code) {
        caller_refuse(caller, org, refusal);
        return;
    }

    Waiter *waiter = NEW(Waiter, .queue = queue, .caller = caller, .options = *options,
                         .arrival = queue->arrivals++);
    waiter->queued = (QueuedCaller){.profile = profile_or(options->profile, org->profile),
                                    .queues = options->queue,
                                    .arrived_at = clock_wall()};
    waiter->timer = timer_new(on_timeout, waiter);
    timer_start(waiter->timer, options->timeout);
    caller_wait_for(caller, on_hung_up, waiter);
    caller->on->accepted(caller->context);
    queue->waiting++;
    admission->session_waiters++;

    bool alone = !queue->waiters;
    DL_APPEND(queue->waiters, &waiter->queued);
    if (alone)
        dispatch_sessions(queue);
    org_queue_wake(queue);
}
