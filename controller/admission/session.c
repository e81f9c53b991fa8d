/* An operation looks at its worker, makes one conditional write, and looks again if that was stale.
 * The cache is trusted to say yes, because the write checks it. It is never trusted to say no: the
 * pod is read first.
 *
 * A release with a reset hook takes two writes. The first ends the session, so that of two releases
 * only one goes on to reset; the second parks the worker. */
#include "admission/session.h"

#include "base/log.h"
#include "fleet/hook.h"
#include "fleet/write.h"
#include "policy/release.h"

/* Connections bound the operations that have a caller, and this bounds the rest. One that is
 * dropped is as if the shim had died: the session's deadline sees to the worker. */
enum {
    MAX_DESERTED = 1024
};

typedef enum Stage {
    STAGE_SESSION, /* acting on the session */
    STAGE_CLEAN,   /* the session is over and the reset worked: park */
    STAGE_DIRTY,   /* the session is over and the reset failed: retire */
} Stage;

struct SessionOp {
    Admission *admission;
    char *namespace;
    char *org;
    Uid org_uid;
    SessionId id;
    SessionAct act;
    Millis started;

    Stage stage;
    bool fresh;    /* the cache is no older than the operation */
    bool in_doubt; /* a write of its own may have landed unseen */
    bool deserted; /* its caller has left */
    Cause writing;
    Uid seen; /* the pod that was cached when the read began */
    int64_t epoch;

    KubeCall *read;
    WorkerWrite *write;
    HttpCall *hook;
    SessionDone *done;
    void *context;
    SessionOp *prev, *next;
};

static void advance(SessionOp *op);

static void op_free(SessionOp *op) {
    kube_call_cancel(op->read);
    worker_write_cancel(op->write);
    http_call_cancel(op->hook);
    DL_DELETE(op->admission->session_ops, op);
    op->admission->deserted_ops -= op->deserted;
    free(op->namespace);
    free(op->org);
    free(op);
}

static void succeed(SessionOp *op, const Worker *worker) {
    if (op->done)
        op->done(NULL, worker, op->context);
    op_free(op);
}

static void refuse(SessionOp *op, Refusal refusal) {
    if (op->done)
        op->done(&refusal, NULL, op->context);
    op_free(op);
}

static Refusal unavailable(const char *cause) {
    return refusal_new(REFUSAL_UNAVAILABLE, NULL, "the session could not be updated: %s", cause);
}

static Worker *cached_pod(const SessionOp *op) {
    return fleet_worker(op->admission->fleet, op->namespace, session_id_worker(&op->id).text, NULL);
}

static Worker *find_worker(const SessionOp *op) {
    Worker *worker = cached_pod(op);
    return worker && session_id_names(&op->id, worker) &&
                   text_equal(worker->org->uid.text, op->org_uid.text)
               ? worker
               : NULL;
}

static void on_reset(const HttpResponse *response, void *context) {
    SessionOp *op = context;
    op->hook = NULL;
    op->stage = hook_succeeded(response) ? STAGE_CLEAN : STAGE_DIRTY;
    if (op->stage == STAGE_DIRTY)
        LOG_WARN("reset failed", "namespace", op->namespace, "org", op->org, "pod",
                 session_id_worker(&op->id).text, "cause",
                 hook_failure(TOKEN_RESET, response).message);
    advance(op);
}

static bool awaits_reset(const SessionOp *op, const Worker *worker) {
    return worker && worker->lifecycle.state == WORKER_HOT && !worker->lifecycle.session.text[0] &&
           worker->lifecycle.epoch == op->epoch;
}

static void start_reset(SessionOp *op, const Worker *worker) {
    op->stage = STAGE_DIRTY;
    if (awaits_reset(op, worker) && worker->ip && worker->reset_hook)
        op->hook = hook_call(op->admission->fleet, worker, TOKEN_RESET,
                             (HookTimeouts){.whole = RESET_TIMEOUT}, on_reset, op);
    else
        advance(op);
}

static void on_written(const WriteResult *result, void *context) {
    SessionOp *op = context;
    op->write = NULL;
    op->fresh = true;
    op->in_doubt |= result->in_doubt;
    if (result->outcome == WRITE_FAILED)
        refuse(op, unavailable(result->message));
    else if (result->outcome == WRITE_STALE || op->act == SESSION_RENEW)
        advance(op);
    else if (op->writing == CAUSE_RESETTING)
        start_reset(op, result->worker);
    else
        succeed(op, NULL);
}

static void write_worker(SessionOp *op, Worker *worker, Transition transition) {
    op->writing = transition.cause;
    op->epoch = worker->lifecycle.epoch;
    op->write =
        worker_write(op->admission->fleet, WRITER_SHIM, worker, &transition, on_written, op);
}

static void on_read(const KubeReply *reply, void *context) {
    SessionOp *op = context;
    Fleet *fleet = op->admission->fleet;
    op->read = NULL;
    if (reply->outcome != KUBE_OK && reply->outcome != KUBE_NOT_FOUND) {
        refuse(op, unavailable(reply->message));
        return;
    }
    if (reply->outcome == KUBE_NOT_FOUND || !fleet_offer(fleet, &KUBE_PODS, reply->object))
        fleet_forget(fleet, &KUBE_PODS, op->namespace, session_id_worker(&op->id).text, &op->seen);
    op->fresh = true;
    advance(op);
}

static void read_pod(SessionOp *op) {
    const Worker *cached = cached_pod(op);
    op->seen = cached ? cached->uid : (Uid){""};
    op->read = kube_call(fleet_kube(op->admission->fleet),
                         &(KubeRequest){.verb = KUBE_GET,
                                        .resource = &KUBE_PODS,
                                        .namespace = op->namespace,
                                        .name = session_id_worker(&op->id).text,
                                        .priority = KUBE_PRIORITY_SESSION,
                                        .flow = op->org_uid.text,
                                        .done = on_read,
                                        .context = op});
}

/* Any renewal that was made after this one began will do for it too. */
static void renew(SessionOp *op, Worker *worker) {
    Millis lease = worker->org->pool->spec.session_lease;
    if (op->fresh && worker->lifecycle.deadline >= op->started + lease)
        succeed(op, worker);
    else
        write_worker(op, worker, transition_renew(worker, lease, clock_wall()));
}

static Transition ending(const SessionOp *op, const Worker *worker) {
    Millis now = clock_wall();
    if (op->act == SESSION_DISCARD)
        return release_retirement(worker, CAUSE_DISCARDED, now);
    if (op->act == SESSION_ABANDON)
        return transition_to(worker, WORKER_RETIRED, CAUSE_ABANDONED, now);
    if (op->act == SESSION_RELEASE && worker->reset_hook && !release_bars_parking(worker, now))
        return transition_reset(worker, RELEASE_ALLOWANCE, now);
    return release_transition(worker, now);
}

/* The session is not there to be acted on. */
static void conclude(SessionOp *op, const Worker *worker, bool had_session) {
    if (op->act != SESSION_RENEW && (had_session || op->in_doubt))
        succeed(op, NULL);
    else if (op->act == SESSION_RENEW && (had_session || !worker))
        refuse(op, session_lost(&op->id, worker));
    else
        refuse(op, session_not_found(op->org));
}

static void act_on_session(SessionOp *op, Worker *worker) {
    bool has_session =
        worker && text_equal(worker->lifecycle.session.text, session_id_hash(&op->id).text);
    bool live = has_session && !worker->unowned && worker->lifecycle.state == WORKER_HOT;
    if (live && op->act == SESSION_RENEW && !worker_is_leaving(worker))
        renew(op, worker);
    else if (live && op->act != SESSION_RENEW)
        write_worker(op, worker, ending(op, worker));
    else if (!op->fresh)
        read_pod(op);
    else if (has_session && worker->unowned && !worker_is_leaving(worker))
        refuse(op, unavailable("this shim does not know the worker's pool"));
    else
        conclude(op, worker, has_session);
}

static void advance(SessionOp *op) {
    Worker *worker = find_worker(op);
    if (op->stage == STAGE_SESSION)
        act_on_session(op, worker);
    else if (!awaits_reset(op, worker))
        succeed(op, NULL);
    else if (op->stage == STAGE_CLEAN)
        write_worker(op, worker, release_transition(worker, clock_wall()));
    else
        write_worker(op, worker, release_retirement(worker, CAUSE_RESET_FAILED, clock_wall()));
}

SessionOp *session_op_start(Admission *admission, const Org *org, const SessionId *id,
                            SessionAct act, SessionDone *done, void *context) {
    SessionOp *op =
        NEW(SessionOp, .admission = admission, .namespace = text_copy(org->pool->namespace),
            .org = text_copy(org->name), .org_uid = org->uid, .id = *id, .act = act,
            .started = clock_wall(), .done = done, .context = context);
    DL_APPEND(admission->session_ops, op);
    advance(op);
    return op;
}

void session_op_detach(SessionOp *op) {
    if (!op)
        return;
    op->done = NULL;
    op->deserted = true;
    /* Not here, for this may run within the very operation's own write. */
    if (++op->admission->deserted_ops > MAX_DESERTED)
        timer_start_within(op->admission->shedding, 0);
}

void session_ops_shed(void *context) {
    Admission *admission = context;
    SessionOp *op, *next;
    DL_FOREACH_SAFE(admission->session_ops, op, next)
        if (op->deserted && admission->deserted_ops > MAX_DESERTED)
            op_free(op);
}

void session_ops_cancel_all(Admission *admission) {
    SessionOp *op, *next;
    DL_FOREACH_SAFE(admission->session_ops, op, next)
        op_free(op);
}

Json *session_lease_encode(const Admission *admission, const Uid *worker,
                           const WorkerLifecycle *lifecycle) {
    const TokenClaims claims = {TOKEN_SESSION, lifecycle->epoch, lifecycle->deadline};
    AUTO(free) char *token = token_sign(fleet_key(admission->fleet), worker->text, &claims);
    return JSON_OBJECT({"leaseExpiresAt", json_string(timestamp_format(claims.expires).text)},
                       {"token", json_string(token)});
}

Refusal session_not_found(const char *org) {
    return refusal_new(REFUSAL_SESSION_NOT_FOUND, NULL,
                       "org \"%s\" has no such session; it may have been released", org);
}

Refusal session_lost(const SessionId *id, const Worker *worker) {
    return worker ? refusal_at(REFUSAL_WORKER_LOST, worker_progress(worker))
                  : refusal_new(REFUSAL_WORKER_LOST, "Deleted", "worker %s: its pod is gone",
                                session_id_worker(id).text);
}
