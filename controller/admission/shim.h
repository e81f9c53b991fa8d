/* Private to admission/: the state that its parts share. */
#pragma once

#include "admission/admission.h"
#include "auth/authorizer.h"
#include "fleet/fleet.h"
#include "telemetry/metrics.h"
#include "trace/trace.h"

struct Admission {
    AdmissionOptions options;
    Fleet *fleet;
    Authorizer *authorizer; /* NULL lets everyone in */
    Tracer *tracer;
    MetricCollector *gauges;
    bool draining;

    int64_t session_waiters;
    int64_t ready_waiters;
    struct PendingRequest *pending_requests; /* by name */
    struct Hold *holds;                      /* by their worker's UID */
    struct SessionOp *session_ops;
    size_t deserted_ops;
    Timer *shedding;
};

/* Why this replica's picture of the fleet cannot be trusted; no refusal if it can. */
Refusal admission_outage(const Admission *admission);

/* Why nobody may wait for this org here; no refusal if they may. */
Refusal admission_obstacle(const Admission *admission, const Org *org);
