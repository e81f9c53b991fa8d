#include "policy/node_rejection.h"

#include "model/org_index.h"

/* A readiness request reserves no worker: it waits for any of the default profile. */
static WorkerRequest *waiting_request(const Worker *worker) {
    const Org *org = worker->org;
    WorkerRequest *own = org_find_request(org, &worker->lifecycle.request);
    if (own || !profile_equal(worker->profile, org->profile))
        return own;
    const RequestName ready = request_name_for_ready(org);
    return org_find_request(org, &ready);
}

bool node_rejection_is_forgiven(const Worker *worker) {
    if (!worker->pod_status.rejected)
        return false;
    const WorkerRequest *request = waiting_request(worker);
    return !request || request->replacements < MAX_REPLACEMENTS;
}

void node_rejection_count(const Worker *worker) {
    WorkerRequest *request = waiting_request(worker);
    if (request)
        request->replacements++;
}
