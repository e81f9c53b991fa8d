/* Takes a worker for a waiter, with one conditional write. */
#pragma once

#include "admission/waiter.h"

typedef struct Claim Claim;

/* The parked worker to try for this profile, or NULL. */
Worker *claim_choose(const OrgQueue *queue, Profile profile, Millis now);

/* The desk owns the claim. The worker is parked, or activated for one of the desk's tickets. If
 * someone else gets it first, the waiter returns to its place in the line. */
void claim_start(Waiter *waiter, Worker *worker);

/* Its waiter has gone. If the claim lands, the worker is given back. */
void claim_orphan(Claim *claim);

/* How many claims are for workers that the cache still shows as parked. */
int64_t claims_of_parked(const OrgQueue *queue);

/* Puts their waiters back in line. */
void claims_cancel_all(OrgQueue *queue);

/* Has the series of claims exist from 0. */
void claim_declare_metrics(const Org *org);
