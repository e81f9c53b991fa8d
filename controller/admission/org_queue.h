/* Everyone who waits for one org at this replica. A desk is attached to its org, and is closed
 * before the org is freed, so whatever a desk owns may keep a pointer to the org. */
#pragma once

#include "admission/shim.h"

typedef struct OrgQueue {
    Admission *admission;
    Org *org;
    Timer *review;

    struct Flight *flight;
    struct Waiter *line; /* in order of arrival; those with a claim under way have left it */
    struct Claim *claims;
    struct PendingRequest *pending_requests;
    int64_t waiting; /* for a session or for readiness */
    uint64_t arrivals;

    /* On the steady clock. */
    Millis no_tickets_before;
    Millis contended_at;

    uint32_t spread, ring_origin; /* see claim_choose() */
} OrgQueue;

/* Opens one on first use. */
OrgQueue *org_queue_of(Admission *admission, Org *org);

/* Refuses whoever still waits. Accepts NULL, like desk_wake(). */
void org_queue_close(OrgQueue *queue);

/* Has the desk reviewed soon, if anyone waits there. */
void org_queue_wake(OrgQueue *queue);

/* Why one more caller may not wait here; no refusal if it may. */
Refusal org_queue_crowding(const OrgQueue *queue);

/* The refusal for a caller whose time is up, with the last that it was told. */
Refusal org_queue_timeout(const OrgQueue *queue, Millis timeout, const Progress *latest);

/* The news for a caller whose worker has not been seen yet. */
Progress org_queue_requested(const OrgQueue *queue);
