/* Readiness. All who wait for an org to be running share one flight, and so one start. */
#pragma once

#include "admission/caller.h"
#include "admission/org_queue.h"
#include "admission/params.h"

/* These two answer or take over the caller, unless they return a refusal. */
Refusal readiness_report(Admission *admission, const Org *org, Caller caller);
Refusal flight_join(Admission *admission, Org *org, Caller caller, const Params *params);

/* Moves the desk's flight along, if it has one. */
void flight_review(OrgQueue *queue);

/* What must not wait for the review, because it may be over by then: a worker with a TTL of 0 is
 * parked only for a moment, and an answered request is deleted at once. Both accept a NULL desk. */
void flight_note_worker(OrgQueue *queue);
void flight_note_answer(OrgQueue *queue, const WorkerRequest *request);

void flight_declare_metrics(void);
