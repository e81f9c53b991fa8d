/* A caller that waits for a session. */
#pragma once

#include "admission/org_queue.h"
#include "admission/session_id.h"

typedef struct Waiter {
    QueuedCaller queued;
    OrgQueue *queue;
    Caller *caller;
    AcquireOptions options;
    uint64_t arrival; /* its number in the queue */
    Timer *timer;
    bool overtime;
    Progress *progress;  /* the latest that it was told; NULL before the first */
    struct Claim *claim; /* while one is under way, it is not among the queue's waiters */
} Waiter;

static inline Waiter *waiter_of(QueuedCaller *queued) {
    return (Waiter *)queued;
}

/* Tells the caller how it is getting on, unless it has been told just that already. */
void waiter_report(Waiter *waiter, Progress progress);

/* Leaves the queue for a claim, or with NULL returns to its old place. */
void waiter_set_claim(Waiter *waiter, struct Claim *claim);

/* These two answer the waiter, and free it. */
void waiter_grant(Waiter *waiter, const SessionGrant *grant);
void waiter_refuse(Waiter *waiter, Refusal refusal);

/* Creates the org's series of granted sessions, at 0. */
void waiter_declare_metrics(const Org *org);
