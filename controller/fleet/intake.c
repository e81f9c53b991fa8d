/* Turns the informers' objects into the model. */
#include "fleet/tables.h"
#include "model/keys.h"
#include "model/org_index.h"
#include "telemetry/metrics.h"

static void apply_pool(Fleet *fleet, Pool *pool, Json *object) {
    bool came_or_went = pool->exists != (object != NULL);
    bool affects_orgs = pool_decode(pool, object);
    if (!fleet->synced)
        return;
    for (Org *org = affects_orgs ? pool->orgs : NULL; org; org = org->next) {
        if (came_or_went)
            org_reindex_workers(org);
        fleet_resolve_org(fleet, org);
    }
    if (fleet->listener->pool_changed)
        fleet->listener->pool_changed(pool, fleet->context);
}

static void *pool_updated(void *value, Json *object, void *context) {
    Pool *pool = value ? value
                       : fleet_ensure_pool(context, JSON_STRING(object, "metadata", "namespace"),
                                           JSON_STRING(object, "metadata", "name"));
    apply_pool(context, pool, object);
    return pool;
}

static void pool_removed(void *value, void *context) {
    apply_pool(context, value, NULL);
    fleet_tidy(context, NULL);
}

static void apply_org(Fleet *fleet, Org *org, Json *object) {
    org_decode(org, object, clock_wall());
    if (fleet->synced)
        fleet_resolve_org(fleet, org);
}

static void *org_updated(void *value, Json *object, void *context) {
    Org *org = value ? value
                     : fleet_ensure_org(context, object, JSON_STRING(object, "spec", "pool"),
                                        JSON_STRING(object, "metadata", "name"),
                                        JSON_STRING(object, "metadata", "uid"));
    apply_org(context, org, object);
    return org;
}

static void org_removed(void *value, void *context) {
    Org *org = value;
    apply_org(context, org, NULL);
    metrics_forget_org(org->pool->namespace, org->name);
    fleet_tidy(context, org);
}

static void report_request(Fleet *fleet, WorkerRequest *request, bool gone) {
    if (fleet->synced && fleet->listener->request_changed)
        fleet->listener->request_changed(request, gone, fleet->context);
}

static void *request_updated(void *value, Json *object, void *context) {
    WorkerRequest *request = value;
    if (request) {
        (void)request_decode(request, object);
    } else {
        WorkerRequest fresh = {.seen_at = clock_wall()};
        if (!request_decode(&fresh, object))
            return NULL;
        Json *spec = JSON_AT(object, "spec");
        request = memory_copy(&fresh, sizeof fresh);
        org_add_request(fleet_ensure_org(context, object, JSON_STRING(spec, "pool"),
                                         JSON_STRING(spec, "org"), JSON_STRING(spec, "orgUID")),
                        request);
    }
    report_request(context, request, false);
    return request;
}

static void request_removed(void *value, void *context) {
    WorkerRequest *request = value;
    org_remove_request(request);
    report_request(context, request, true);
    fleet_tidy(context, request->org);
    free(request);
}

static void report_worker(Fleet *fleet, Worker *worker, bool gone) {
    if (fleet->synced && fleet->listener->worker_changed)
        fleet->listener->worker_changed(worker, gone, fleet->context);
}

void fleet_touch(Fleet *fleet, Worker *worker) {
    report_worker(fleet, worker, false);
}

/* A worker stays with the org that it was first seen in, whatever is done to its labels. */
static void *pod_updated(void *value, Json *pod, void *context) {
    Fleet *fleet = context;
    Worker *worker = value;
    if (worker) {
        org_remove_worker(worker);
    } else {
        Json *labels = JSON_AT(pod, "metadata", "labels");
        worker = NEW(Worker, .org = fleet_ensure_org(
                                 fleet, pod, JSON_STRING(labels, LABEL_POOL),
                                 JSON_STRING(labels, LABEL_ORG),
                                 JSON_STRING(pod, "metadata", "annotations", ANNOTATION_ORG_UID)));
    }
    Millis now = clock_wall();
    bool was_hot = worker->lifecycle.state == WORKER_HOT;
    worker_decode(worker, pod, now);
    (fleet->synced ? org_add_worker : org_add_unowned_worker)(worker->org, worker);
    org_note_activity(worker, was_hot, now);
    report_worker(fleet, worker, false);
    return worker;
}

static void pod_removed(void *value, void *context) {
    Worker *worker = value;
    if (worker->lifecycle.state == WORKER_HOT)
        worker->org->active_at = clock_wall();
    org_remove_worker(worker);
    report_worker(context, worker, true);
    fleet_tidy(context, worker->org);
    worker_free(worker);
}

const InformerOptions FLEET_INTAKE[KINDS] = {
    [KIND_POOL] = {.resource = &KUBE_POOLS, .updated = pool_updated, .removed = pool_removed},
    [KIND_ORG] = {.resource = &KUBE_ORGS, .updated = org_updated, .removed = org_removed},
    [KIND_REQUEST] = {.resource = &KUBE_REQUESTS,
                      .updated = request_updated,
                      .removed = request_removed},
    [KIND_POD] = {.resource = &KUBE_PODS,
                  .label_selector = LABEL_POOL,
                  .field_mask = WORKER_FIELD_MASK,
                  .updated = pod_updated,
                  .removed = pod_removed},
};
