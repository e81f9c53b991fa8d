/* The org's maxWorkers and the pool's. */
#pragma once

#include "model/org.h"

/* How many more workers of this profile the org may start. Retired workers do not count, nor do
 * parked ones that could not serve the request. Negative if the cap was lowered. */
int64_t caps_org_room(const Org *org, Profile profile);

/* How many more pods the pool may have. Every pod counts. */
int64_t caps_pool_room(const Pool *pool);

/* How many more parked workers the org may put back to use. */
int64_t caps_reuse_room(const Org *org);

/* Whether a worker that has just become free would let its org park the pool full. */
bool caps_forbid_parking(const Worker *worker);

/* The words for REFUSAL_ORG_CAP_REACHED or REFUSAL_CAPACITY_EXHAUSTED. */
Refusal caps_refusal(const Org *org, RefusalCode code);
