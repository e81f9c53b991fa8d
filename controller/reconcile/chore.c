#include "reconcile/chore.h"

#include "base/log.h"
#include "reconcile/task.h"

/* However busy an org is, its status costs at most one write in this time. */
#define STATUS_INTERVAL SECOND

typedef struct ChoreTask {
    Task task;
    bool about_org;
    ChoreKind kind;
    int64_t generation;
    ChoreDone *done;
} ChoreTask;

const Meta *subject_meta(Subject subject) {
    return subject.org ? &subject.org->meta : &subject.pool->meta;
}

static const char *subject_name(Subject subject) {
    return subject.org ? subject.org->name : subject.pool->name;
}

static const KubeResource *subject_resource(Subject subject) {
    return subject.org ? &KUBE_ORGS : &KUBE_POOLS;
}

static Chore *chore_of(Subject subject, ChoreKind kind) {
    return subject.org ? &org_book(subject.org)->chores[kind]
                       : &pool_book(subject.pool)->chores[kind];
}

static void review(Term *term, Subject subject, Millis delay) {
    if (subject.org)
        term_review_org(term, subject.org, delay);
    else
        term_review_pool(term, subject.pool, delay);
}

bool chore_is_free(Term *term, Subject subject, ChoreKind kind) {
    const Chore *chore = chore_of(subject, kind);
    bool edited = kind != CHORE_STATUS && chore->generation != subject_meta(subject)->generation;
    Millis wait = edited ? 0 : chore->not_before - clock_steady();
    if (!chore->busy && wait > 0)
        review(term, subject, wait);
    return !chore->busy && wait <= 0;
}

static Subject find_subject(const ChoreTask *chore) {
    Org *org = chore->about_org ? task_org(&chore->task) : NULL;
    if (chore->about_org)
        return (Subject){org ? org->pool : NULL, org};
    return (Subject){fleet_pool(chore->task.term->fleet, chore->task.key), NULL};
}

static void on_reply(const KubeReply *reply, void *context) {
    ChoreTask *task = context;
    Term *term = task->task.term;
    task->task.call = NULL;
    const Subject subject = find_subject(task);
    if (subject.pool) {
        Chore *chore = chore_of(subject, task->kind);
        chore->busy = false;
        chore->failures =
            task->done(term, subject, task->generation, reply) ? 0 : chore->failures + 1;
        if (chore->failures)
            chore->not_before = clock_steady() + backoff_delay(chore->failures, 250, 15 * SECOND);
        review(term, subject, 0);
    }
    task_free(&task->task);
}

void chore_start(Term *term, Subject subject, ChoreKind kind, KubeRequest request,
                 ChoreDone *done) {
    const Meta *meta = subject_meta(subject);
    ChoreTask *task = task_new(sizeof *task, term, subject.pool,
                               subject.org ? subject.org->key : subject.pool->key,
                               subject_name(subject), &meta->uid);
    task->about_org = subject.org;
    task->kind = kind;
    task->generation = meta->generation;
    task->done = done;

    Chore *chore = chore_of(subject, kind);
    chore->busy = true;
    chore->generation = meta->generation;
    chore->not_before = kind == CHORE_STATUS ? clock_steady() + STATUS_INTERVAL : 0;
    request.lane = kind == CHORE_STATUS ? KUBE_LANE_BACKGROUND : KUBE_LANE_NORMAL;
    request.done = on_reply;
    task_call(&task->task, request);
}

static bool on_patched(Term *term, Subject subject, int64_t generation, const KubeReply *reply) {
    (void)generation;
    if (reply->outcome == KUBE_OK && subject_meta(subject)->uid.text[0] &&
        text_equal(JSON_STRING(reply->object, "metadata", "uid"), subject_meta(subject)->uid.text))
        fleet_offer(term->fleet, subject_resource(subject), reply->object);
    else if (reply->outcome != KUBE_OK && reply->outcome != KUBE_CONFLICT &&
             reply->outcome != KUBE_NOT_FOUND)
        LOG_WARN("write failed; will retry", "namespace", subject.pool->namespace,
                 subject.org ? "org" : "pool", subject_name(subject), "error", reply->message);
    return reply->outcome == KUBE_OK;
}

void chore_patch(Term *term, Subject subject, ChoreKind kind, const char *subresource,
                 Json *patch) {
    chore_start(term, subject, kind,
                (KubeRequest){.verb = KUBE_PATCH,
                              .resource = subject_resource(subject),
                              .name = subject_name(subject),
                              .subresource = subresource,
                              .body = patch},
                on_patched);
}

void chore_finalizer(Term *term, Subject subject, bool drained) {
    const Meta *meta = subject_meta(subject);
    AUTO(json_free) Json *patch = meta_finalizer_patch(meta, !meta->deleting || !drained);
    if (patch && chore_is_free(term, subject, CHORE_FINALIZER))
        chore_patch(term, subject, CHORE_FINALIZER, NULL, patch);
}
