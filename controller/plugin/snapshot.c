#include "plugin/snapshot.h"

#include "fleet/fleet.h"
#include "model/keys.h"
#include "model/org_index.h"
#include "plugin/api.h"
#include "plugin/terminal.h"

static const char *metadata_text(Json *object, const char *key) {
    return text_or(JSON_STRING(object, "metadata", key), "");
}

int64_t status_count_of(const Meta *meta, const char *field) {
    AUTO(json_free) Json *status = json_parse_trusted(text_or(meta->status, "{}"));
    return JSON_INT(status, field);
}

static Pool *ensure_pool(Snapshot *snapshot, Json *object, const char *name) {
    Pool *fresh = pool_new(metadata_text(object, "namespace"), text_or(name, "")), *pool;
    HASH_FIND_STR(snapshot->pools, fresh->key, pool);
    if (pool) {
        pool_free(fresh);
        return pool;
    }
    HASH_ADD_KEYPTR(hh, snapshot->pools, fresh->key, strlen(fresh->key), fresh);
    return fresh;
}

static Org *find_org(const Snapshot *snapshot, const Pool *pool, const char *uid) {
    const Phrase key = phrase("%s/%s", pool->key, text_or(uid, ""));
    Org *org;
    HASH_FIND_STR(snapshot->orgs, key.text, org);
    return org;
}

static Org *add_org(Snapshot *snapshot, Pool *pool, const char *name, const char *uid,
                    Json *object) {
    Org *org = org_new(pool, text_or(name, ""), text_or(uid, ""));
    org_decode(org, object, snapshot->now);
    HASH_ADD_KEYPTR(hh, snapshot->orgs, org->key, strlen(org->key), org);
    return org;
}

static void take_pool(Json *object, void *context) {
    pool_decode(ensure_pool(context, object, metadata_text(object, "name")), object);
}

static void take_org(Json *object, void *context) {
    add_org(context, ensure_pool(context, object, JSON_STRING(object, "spec", "pool")),
            metadata_text(object, "name"), metadata_text(object, "uid"), object);
}

static void take_pod(Json *pod, void *context) {
    Snapshot *snapshot = context;
    Json *labels = JSON_AT(pod, "metadata", "labels");
    const char *uid = JSON_STRING(pod, "metadata", "annotations", ANNOTATION_ORG_UID);
    Pool *pool = ensure_pool(snapshot, pod, JSON_STRING(labels, LABEL_POOL));
    Org *org = find_org(snapshot, pool, uid);
    if (!org && snapshot->takes_orphans)
        org = add_org(snapshot, pool, JSON_STRING(labels, LABEL_ORG), uid, NULL);
    if (!org)
        return;
    WorkerView *view = NEW(WorkerView, .node = text_copy(JSON_STRING(pod, "spec", "nodeName")),
                           .selected = true, .ends_at = NEVER);
    worker_decode(&view->worker, pod, clock_wall());
    org_add_unowned_worker(org, &view->worker);
    org_note_activity(&view->worker, false, snapshot->now);
    LL_PREPEND(snapshot->views, view);
}

static void take_request(Json *object, void *context) {
    Snapshot *snapshot = context;
    Org *org =
        find_org(snapshot, ensure_pool(snapshot, object, JSON_STRING(object, "spec", "pool")),
                 JSON_STRING(object, "spec", "orgUID"));
    WorkerRequest request = {.seen_at =
                                 field_instant(JSON_AT(object, "metadata"), "creationTimestamp")};
    if (org && request_decode(&request, object))
        org_add_request(org, memory_copy(&request, sizeof request));
}

/* The version is a hash of the signing key too, which is in a Secret. The status has the result. */
static void settle(Org *org) {
    org_resolve(org, NULL);
    org_reindex_workers(org);

    AUTO(json_free) Json *status = json_parse_trusted(text_or(org->meta.status, "{}"));
    if (org->pool->exists && !org->pool->spec.problem && !org->spec.problem)
        TEXT_SET(org->version.text, JSON_STRING(status, "version"));
}

static int in_order(const WorkerView *first, const WorkerView *second) {
    const Worker *a = &first->worker, *b = &second->worker;
    int order = strcmp(a->org->pool->namespace, b->org->pool->namespace);
    if (!order)
        order = strcmp(a->org->name, b->org->name);
    if (!order)
        order = (int)a->lifecycle.state - (int)b->lifecycle.state;
    return order ? order : strverscmp(a->name, b->name);
}

static bool load_one(Snapshot *snapshot, const Scope *scope, Error *error) {
    AUTO(json_free) Json *object = api_get_org(scope->kube, scope->namespace, *scope->orgs, error);
    if (!object)
        return false;
    take_org(object, snapshot);
    Pool *pool = snapshot->pools;
    const ApiAnswer answer = api_get(scope->kube, &KUBE_POOLS, pool->namespace, pool->name, error);
    pool_decode(pool, answer.object);
    json_free(answer.object);
    /* Of the other orgs' pods only the number matters. */
    pool->workers[WORKER_HOT] = millis_max(status_count_of(&pool->meta, "workers") -
                                               status_count_of(&snapshot->orgs->meta, "workers"),
                                           0);
    return answer.outcome == KUBE_OK || answer.outcome == KUBE_NOT_FOUND;
}

static bool load_many(Snapshot *snapshot, const Scope *scope, const char *selector, Error *error) {
    const Phrase name = phrase("metadata.name=%s", scope->org_count ? *scope->orgs : "");
    const char *namespace = scope->only_namespace;
    snapshot->takes_orphans = !selector;
    return api_list(scope->kube,
                    &(ApiList){&KUBE_ORGS, namespace, selector, scope->org_count ? name.text : NULL,
                               take_org, snapshot},
                    error) &&
           api_list(scope->kube,
                    &(ApiList){&KUBE_POOLS, namespace, NULL, NULL, take_pool, snapshot}, error);
}

static void note_uid(Json *pod, void *uids) {
    json_set(uids, metadata_text(pod, "uid"), json_boolean(true));
}

/* A floor counts all of an org's workers, so all are loaded, and the selector only marks some. */
static bool select_workers(Snapshot *snapshot, const Scope *scope, const char *labels,
                           Error *error) {
    AUTO(json_free) Json *uids = json_empty_object();
    AUTO(free) char *both = text_format("%s,%s", labels, scope->selector);
    if (!api_list(scope->kube,
                  &(ApiList){&KUBE_PODS, scope->only_namespace, both, NULL, note_uid, uids}, error))
        return false;
    for (WorkerView *view = snapshot->views; view; view = view->next)
        view->selected = JSON_BOOL(uids, view->worker.uid.text);
    return true;
}

Snapshot *snapshot_take(const Scope *scope, Error *error) {
    AUTO(snapshot_free) Snapshot *snapshot = NEW(Snapshot, .now = clock_wall());
    bool picks_workers = scope->selector && strstr(scope->selector, HOTPOOL_GROUP "/");
    const char *org_selector = picks_workers ? NULL : scope->selector;
    const Phrase labels = scope->org_count ? phrase(LABEL_POOL "," LABEL_ORG "=%s", *scope->orgs)
                                           : phrase(LABEL_POOL);
    bool one = scope->org_count && scope->only_namespace && !org_selector;
    if (!(one ? load_one(snapshot, scope, error)
              : load_many(snapshot, scope, org_selector, error)) ||
        !api_list(
            scope->kube,
            &(ApiList){&KUBE_PODS, scope->only_namespace, labels.text, NULL, take_pod, snapshot},
            error) ||
        (picks_workers && !select_workers(snapshot, scope, labels.text, error)))
        return NULL;

    snapshot->now = clock_wall();
    for (Org *org = snapshot->orgs; org; org = org->hh.next)
        settle(org);
    for (WorkerView *view = snapshot->views; view; view = view->next)
        view->selected &= !view->worker.unowned;
    LL_SORT(snapshot->views, in_order);
    return TAKE(snapshot);
}

bool snapshot_add_requests(Snapshot *snapshot, const Scope *scope, Error *error) {
    return api_list(
        scope->kube,
        &(ApiList){&KUBE_REQUESTS, scope->only_namespace, NULL, NULL, take_request, snapshot},
        error);
}

void snapshot_free(Snapshot *snapshot) {
    WorkerView *view, *next_view;
    LL_FOREACH_SAFE(snapshot->views, view, next_view) {
        org_remove_worker(&view->worker);
        free(view->node);
        worker_free(&view->worker);
    }
    Org *org, *next_org;
    HASH_ITER(hh, snapshot->orgs, org, next_org) {
        for (WorkerRequest *request; (request = org->requests); free(request))
            org_remove_request(request);
        HASH_DEL(snapshot->orgs, org);
        org_free(org);
    }
    Pool *pool, *next_pool;
    HASH_ITER(hh, snapshot->pools, pool, next_pool) {
        HASH_DEL(snapshot->pools, pool);
        pool_free(pool);
    }
    free(snapshot);
}
