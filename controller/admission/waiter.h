/* A caller that waits for a session. */
#pragma once

#include "admission/caller.h"
#include "admission/org_queue.h"
#include "admission/params.h"
#include "admission/session_id.h"

typedef struct Waiter {
    OrgQueue *queue;
    Caller caller;
    Params params;        /* with the profile filled in */
    Principal *principal; /* NULL without authentication */
    uint64_t arrival;
    double arrived;  /* by clock_seconds() */
    Millis deadline; /* on the wall clock */
    Timer *timer;
    bool overtime;
    bool was_queued;
    Progress *status; /* the latest; NULL before the first */

    struct Claim *claim; /* while one is under way, it is not in the desk's line */
    struct Waiter *prev, *next;
} Waiter;

typedef enum Source {
    SOURCE_PARKED,
    SOURCE_COLD,
} Source;

/* Takes over the caller, unless it returns a refusal. */
Refusal waiter_admit(Admission *admission, Org *org, Caller caller, const Params *params,
                     const Principal *principal, double arrived);

/* Tells the waiter how it is getting on, if that is news. */
void waiter_inform(Waiter *waiter, const Progress *status);

/* Steps out of the line for a claim, or with NULL back into its old place. */
void waiter_set_claim(Waiter *waiter, struct Claim *claim);

/* These two answer the waiter, and free it. `session` holds the lease, and gets the rest. */
void waiter_grant(Waiter *waiter, const Worker *worker, const SessionId *id, Source source,
                  Json *session);
void waiter_refuse(Waiter *waiter, const Refusal *refusal);

/* Has the series of granted sessions exist from 0. */
void waiter_declare_metrics(const Org *org);
