/* The leader's writes to existing workers. */
#pragma once

#include "model/transition.h"
#include "reconcile/leader.h"

void worker_move(Leader *leader, Worker *worker, const Transition *transition);

/* Deletes a retired worker's pod, with the pod's own grace period. */
void worker_delete(Leader *leader, Worker *worker);
