/* The leader's writes to existing workers. */
#pragma once

#include "model/transition.h"
#include "reconcile/term.h"

void worker_move(Term *term, Worker *worker, const Transition *transition);

/* Deletes a retired worker's pod, with the pod's own grace period. */
void worker_delete(Term *term, Worker *worker);
