/* What follows from a start's outcome: the org's back-off and status, and its requests' answers. */
#pragma once

#include "reconcile/leader.h"

void start_succeeded(const Worker *worker);

/* The worker may be one whose pod could not be created. */
void start_failed(Leader *leader, Worker *worker, Refusal cause);

/* For a start that the policy has given up on. */
void start_failed_in_pod(Leader *leader, Worker *worker);

/* For a pod that its node turned away, and that is to be replaced. */
void start_rejected(Leader *leader, Worker *worker);

/* Backs prewarm off, for a worker that started and did not last. */
void start_lost_early(Worker *worker);

/* Before a scrape: sets whether the org's starts are failing, and creates its counters at 0. */
void start_collect_metrics(Org *org);
void start_clear_metrics(void);
