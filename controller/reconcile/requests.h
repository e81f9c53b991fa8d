/* The leader's writes to WorkerRequests. */
#pragma once

#include "reconcile/leader.h"

/* Tells the request's shims why it has no worker. An answer that is final also closes it. */
void request_answer(Leader *leader, WorkerRequest *request, const RequestStatus *status);

void request_drop(Leader *leader, WorkerRequest *request);
