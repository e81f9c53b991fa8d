/* One spell of leadership. It owns everything that writes, so ending it stops all writes at once.
 */
#pragma once

#include "credentials/issuer.h"
#include "fleet/fleet.h"
#include "kube/events.h"
#include "kube/lease.h"
#include "kube/queue.h"
#include "reconcile/inventory.h"
#include "telemetry/metrics.h"

typedef struct Term {
    Fleet *fleet;
    const Lease *lease;
    Issuer *issuer;
    Inventory *inventory;
    EventRecorder *events;
    MetricCollector *gauges;

    WorkQueue *orgs;
    WorkQueue *pools;
    WorkQueue *org_statuses;
    WorkQueue *pool_statuses;

    struct Task *tasks;
    struct Spawn *spawns; /* by NAMESPACE/NAME */
    int64_t activations;
} Term;

/* A NULL `namespace` means all. */
Term *term_begin(Fleet *fleet, const Lease *lease, const char *namespace,
                 const char *system_namespace);
void term_end(Term *term);

/* Has it reconciled after about `delay`, at the latest. */
void term_review_org(Term *term, const Org *org, Millis delay);
void term_review_pool(Term *term, const Pool *pool, Millis delay);

/* Records a Kubernetes Event on an org. */
void term_announce(Term *term, const Org *org, bool warning, const char *reason,
                   const char *message);
