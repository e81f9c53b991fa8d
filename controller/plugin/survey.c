#include "plugin/survey.h"

#include "fleet/fleet.h"
#include "model/keys.h"
#include "model/roster.h"
#include "plugin/api.h"
#include "plugin/terminal.h"

static const char *metadata_text(Json *object, const char *key) {
    return text_or(JSON_STRING(object, "metadata", key), "");
}

int64_t status_count_of(const Meta *meta, const char *field) {
    AUTO(json_free) Json *status = json_restore(text_or(meta->status, "{}"));
    return JSON_INT(status, field);
}

static Pool *ensure_pool(Survey *survey, Json *object, const char *name) {
    Pool *fresh = pool_new(metadata_text(object, "namespace"), text_or(name, "")), *pool;
    HASH_FIND_STR(survey->pools, fresh->key, pool);
    if (pool) {
        pool_free(fresh);
        return pool;
    }
    HASH_ADD_KEYPTR(hh, survey->pools, fresh->key, strlen(fresh->key), fresh);
    return fresh;
}

static Org *find_org(const Survey *survey, const Pool *pool, const char *uid) {
    const Phrase key = phrase("%s/%s", pool->key, text_or(uid, ""));
    Org *org;
    HASH_FIND_STR(survey->orgs, key.text, org);
    return org;
}

static Org *add_org(Survey *survey, Pool *pool, const char *name, const char *uid, Json *object) {
    Org *org = org_new(pool, text_or(name, ""), text_or(uid, ""));
    org_decode(org, object, survey->now);
    HASH_ADD_KEYPTR(hh, survey->orgs, org->key, strlen(org->key), org);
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
    Survey *survey = context;
    Json *labels = JSON_AT(pod, "metadata", "labels");
    const char *uid = JSON_STRING(pod, "metadata", "annotations", ANNOTATION_ORG_UID);
    Pool *pool = ensure_pool(survey, pod, JSON_STRING(labels, LABEL_POOL));
    Org *org = find_org(survey, pool, uid);
    if (!org && survey->takes_orphans)
        org = add_org(survey, pool, JSON_STRING(labels, LABEL_ORG), uid, NULL);
    if (!org)
        return;
    Sighting *sighting = NEW(Sighting, .node = text_copy(JSON_STRING(pod, "spec", "nodeName")),
                             .selected = true, .ends_at = NEVER);
    worker_decode(&sighting->worker, pod, clock_wall());
    roster_defer(org, &sighting->worker);
    roster_note_activity(&sighting->worker, false, survey->now);
    LL_PREPEND(survey->sightings, sighting);
}

static void take_request(Json *object, void *context) {
    Survey *survey = context;
    Org *org = find_org(survey, ensure_pool(survey, object, JSON_STRING(object, "spec", "pool")),
                        JSON_STRING(object, "spec", "orgUID"));
    Request request = {.seen_at = field_instant(JSON_AT(object, "metadata"), "creationTimestamp")};
    if (org && request_decode(&request, object))
        roster_add_request(org, memory_copy(&request, sizeof request));
}

/* The version is a hash of the signing key too, which is in a Secret. The status has the result. */
static void settle(Org *org) {
    org_settle(org, NULL);
    roster_refile(org);
    org_restore_failure(org);
    AUTO(json_free) Json *status = json_restore(text_or(org->meta.status, "{}"));
    if (org->pool->exists && !org->pool->spec.problem && !org->spec.problem)
        TEXT_SET(org->version.text, JSON_STRING(status, "version"));
}

static int in_order(const Sighting *first, const Sighting *second) {
    const Worker *a = &first->worker, *b = &second->worker;
    int order = strcmp(a->org->pool->namespace, b->org->pool->namespace);
    if (!order)
        order = strcmp(a->org->name, b->org->name);
    if (!order)
        order = (int)a->standing.state - (int)b->standing.state;
    return order ? order : strverscmp(a->name, b->name);
}

static bool load_one(Survey *survey, const Scope *scope, Error *error) {
    AUTO(json_free) Json *object = api_get_org(scope->kube, scope->namespace, *scope->orgs, error);
    if (!object)
        return false;
    take_org(object, survey);
    Pool *pool = survey->pools;
    const ApiAnswer answer = api_get(scope->kube, &KUBE_POOLS, pool->namespace, pool->name, error);
    pool_decode(pool, answer.object);
    json_free(answer.object);
    /* Of the other orgs' pods only the number matters. */
    pool->workers[WORKER_HOT] = millis_max(status_count_of(&pool->meta, "workers") -
                                               status_count_of(&survey->orgs->meta, "workers"),
                                           0);
    return answer.outcome == KUBE_OK || answer.outcome == KUBE_NOT_FOUND;
}

static bool load_many(Survey *survey, const Scope *scope, const char *selector, Error *error) {
    const Phrase name = phrase("metadata.name=%s", scope->org_count ? *scope->orgs : "");
    const char *namespace = scope->only_namespace;
    survey->takes_orphans = !selector;
    return api_list(scope->kube,
                    &(ApiList){&KUBE_ORGS, namespace, selector, scope->org_count ? name.text : NULL,
                               take_org, survey},
                    error) &&
           api_list(scope->kube, &(ApiList){&KUBE_POOLS, namespace, NULL, NULL, take_pool, survey},
                    error);
}

static void note_uid(Json *pod, void *uids) {
    json_set(uids, metadata_text(pod, "uid"), json_boolean(true));
}

/* A floor counts all of an org's workers, so all are loaded, and the selector only marks some. */
static bool select_workers(Survey *survey, const Scope *scope, const char *labels, Error *error) {
    AUTO(json_free) Json *uids = json_empty_object();
    AUTO(free) char *both = text_format("%s,%s", labels, scope->selector);
    if (!api_list(scope->kube,
                  &(ApiList){&KUBE_PODS, scope->only_namespace, both, NULL, note_uid, uids}, error))
        return false;
    for (Sighting *sighting = survey->sightings; sighting; sighting = sighting->next)
        sighting->selected = JSON_BOOL(uids, sighting->worker.uid.text);
    return true;
}

Survey *survey_take(const Scope *scope, Error *error) {
    AUTO(survey_free) Survey *survey = NEW(Survey, .now = clock_wall());
    bool picks_workers = scope->selector && strstr(scope->selector, HOTPOOL_GROUP "/");
    const char *org_selector = picks_workers ? NULL : scope->selector;
    const Phrase labels = scope->org_count ? phrase(LABEL_POOL "," LABEL_ORG "=%s", *scope->orgs)
                                           : phrase(LABEL_POOL);
    bool one = scope->org_count && scope->only_namespace && !org_selector;
    if (!(one ? load_one(survey, scope, error) : load_many(survey, scope, org_selector, error)) ||
        !api_list(
            scope->kube,
            &(ApiList){&KUBE_PODS, scope->only_namespace, labels.text, NULL, take_pod, survey},
            error) ||
        (picks_workers && !select_workers(survey, scope, labels.text, error)))
        return NULL;

    survey->now = clock_wall();
    for (Org *org = survey->orgs; org; org = org->hh.next)
        settle(org);
    for (Sighting *sighting = survey->sightings; sighting; sighting = sighting->next)
        sighting->selected &= !sighting->worker.stray;
    LL_SORT(survey->sightings, in_order);
    return TAKE(survey);
}

bool survey_add_requests(Survey *survey, const Scope *scope, Error *error) {
    return api_list(
        scope->kube,
        &(ApiList){&KUBE_REQUESTS, scope->only_namespace, NULL, NULL, take_request, survey}, error);
}

void survey_free(Survey *survey) {
    Sighting *sighting, *next_sighting;
    LL_FOREACH_SAFE(survey->sightings, sighting, next_sighting) {
        roster_remove(&sighting->worker);
        free(sighting->node);
        worker_free(&sighting->worker);
    }
    Org *org, *next_org;
    HASH_ITER(hh, survey->orgs, org, next_org) {
        for (Request *request; (request = org->requests); free(request))
            roster_remove_request(request);
        HASH_DEL(survey->orgs, org);
        org_free(org);
    }
    Pool *pool, *next_pool;
    HASH_ITER(hh, survey->pools, pool, next_pool) {
        HASH_DEL(survey->pools, pool);
        pool_free(pool);
    }
    free(survey);
}
