/* Readiness. All who wait for an org to be running share one flight, and so one start. */
#pragma once

#include "admission/org_queue.h"

/* Moves the queue's flight along, if it has one. */
void flight_review(OrgQueue *queue);

/* These cannot wait for the next review: a worker with a TTL of 0 is parked only for a moment, and
 * a refused request is deleted at once. Both accept a NULL queue. */
void flight_note_worker(OrgQueue *queue);
void flight_note_status(OrgQueue *queue, const WorkerRequest *request);

void flight_declare_metrics(void);
