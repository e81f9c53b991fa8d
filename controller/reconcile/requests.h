/* The leader's writes to WorkerRequests. */
#pragma once

#include "reconcile/term.h"

/* Tells the request's shims why it has no worker. An answer that is final also closes it. */
void request_answer(Term *term, Request *request, const Notice *answer);

void request_drop(Term *term, Request *request);
