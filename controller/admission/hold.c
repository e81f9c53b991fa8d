#include "admission/hold.h"

/* A client may close its stream just before its release arrives, perhaps at another replica. */
#define PARTING_GRACE ((Millis)500)

/* A hold ends no later than its worker leaves the cache, so its org outlives it. */
typedef struct Hold {
    Admission *admission;
    const Org *org;
    Uid worker;
    SessionId id;
    Caller caller; /* without an exchange once the client has left */
    Principal *principal;
    Timer *timer;
    AuthCheck *check;
    SessionOp *renewal;
    UT_hash_handle hh;
} Hold;

/* A NULL `refusal` ends the stream without an error. */
static void hold_end(Hold *hold, const Refusal *refusal) {
    if (hold->caller.exchange && refusal)
        caller_refuse(&hold->caller, hold->org, refusal);
    else if (hold->caller.exchange)
        http_stream_end(hold->caller.exchange);
    HASH_DEL(hold->admission->holds, hold);
    auth_check_cancel(hold->check);
    principal_free(hold->principal);
    session_op_detach(hold->renewal);
    timer_free(hold->timer);
    free(hold);
}

static void abandon(Hold *hold) {
    session_op_start(hold->admission, hold->org, &hold->id, SESSION_ABANDON, NULL, NULL);
    hold_end(hold, NULL);
}

static Millis renewal_interval(const Hold *hold) {
    return hold->org->pool->spec.session_lease / 3;
}

static void on_renewed(const Refusal *refusal, const Worker *worker, void *context) {
    Hold *hold = context;
    hold->renewal = NULL;
    if (!refusal) {
        AUTO(json_free)
        Json *lease = session_lease_encode(hold->admission, &worker->uid, &worker->lifecycle);
        caller_tell(&hold->caller, "renewed", json_text(lease));
        timer_start(hold->timer, renewal_interval(hold));
    } else if (refusal->code == REFUSAL_UNAVAILABLE) {
        timer_start(hold->timer, millis_min(SECOND, renewal_interval(hold)));
    } else {
        hold_end(hold, refusal->code == REFUSAL_WORKER_LOST ? refusal : NULL);
    }
}

/* Only a denial stops the renewals: an outage of the reviews must not cost a session. */
static void on_verdict(AuthDecision verdict, const Principal *principal, void *context) {
    (void)principal;
    Hold *hold = context;
    hold->check = NULL;
    if (verdict == AUTH_FORBIDDEN) {
        const Refusal refusal =
            refusal_new(REFUSAL_FORBIDDEN, NULL,
                        "this caller may no longer have sessions; this one ends with its lease");
        hold_end(hold, &refusal);
        return;
    }
    hold->renewal =
        session_op_start(hold->admission, hold->org, &hold->id, SESSION_RENEW, on_renewed, hold);
}

/* By its principal, because the token that opened the stream may have expired since. */
static void check_permission(Hold *hold) {
    const AuthAttributes question = {.principal = hold->principal,
                                     .namespace = hold->org->pool->namespace,
                                     .org = hold->org->name,
                                     .permission = PERMISSION_SESSION_CREATE};
    AuthCheck *check = authorizer_check(hold->admission->authorizer, &question, on_verdict, hold);
    if (check)
        hold->check = check;
}

static void on_timer(void *context) {
    Hold *hold = context;
    if (!hold->caller.exchange)
        abandon(hold);
    else if (hold->principal)
        check_permission(hold);
    else
        on_verdict(AUTH_ALLOWED, NULL, hold);
}

static void on_left(void *context) {
    Hold *hold = context;
    hold->caller.exchange = NULL;
    auth_check_cancel(TAKE(hold->check));
    session_op_detach(TAKE(hold->renewal));
    timer_start(hold->timer, PARTING_GRACE);
}

static void hand_back(Hold *hold) {
    const Refusal notice =
        refusal_new(REFUSAL_UNAVAILABLE, "ShuttingDown",
                    "this shim is shutting down; the session lives on, and is now "
                    "yours to renew");
    if (hold->caller.exchange)
        hold_end(hold, &notice);
    else
        abandon(hold);
}

void hold_start(Admission *admission, Caller caller, Principal *principal, const Worker *worker,
                const SessionId *id) {
    Hold *hold = NEW(Hold, .admission = admission, .org = worker->org, .worker = worker->uid,
                     .id = *id, .caller = caller, .principal = principal);
    hold->timer = timer_new(on_timer, hold);
    HASH_ADD_STR(admission->holds, worker.text, hold);
    http_on_leave(caller.exchange, on_left, hold);
    timer_start(hold->timer, renewal_interval(hold));
    if (admission->draining)
        hand_back(hold);
}

void hold_note_worker(Admission *admission, const Worker *worker, bool gone) {
    Hold *hold;
    HASH_FIND_STR(admission->holds, worker->uid.text, hold);
    if (!hold)
        return;
    if (!text_equal(worker->lifecycle.session.text, session_id_hash(&hold->id).text)) {
        hold_end(hold, NULL);
    } else if (gone || worker_is_leaving(worker)) {
        const Refusal loss = session_lost(&hold->id, worker_is_leaving(worker) ? worker : NULL);
        hold_end(hold, &loss);
    }
}

void holds_hand_back(Admission *admission) {
    while (admission->holds)
        hand_back(admission->holds);
}
