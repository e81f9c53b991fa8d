/* Takes a call from its request line to whoever serves it. Nothing about an org is looked at before
 * the caller is known to be allowed, so a stranger cannot learn whether it exists. */
#include "admission/flight.h"
#include "admission/session.h"
#include "admission/waiter.h"
#include "policy/overrides.h"

typedef struct Call {
    Admission *admission;
    Caller caller;
    Route route;
    double arrived;
    AuthCheck *check;
    KubeCall *lookup;
    SessionOp *op;
} Call;

static const Permission PERMISSIONS[] = {
    [ENDPOINT_GET_READY] = PERMISSION_READY_GET,
    [ENDPOINT_AWAIT_READY] = PERMISSION_READY_CREATE,
    [ENDPOINT_ACQUIRE] = PERMISSION_SESSION_CREATE,
    [ENDPOINT_RENEW] = PERMISSION_SESSION_UPDATE,
    [ENDPOINT_RELEASE] = PERMISSION_SESSION_DELETE,
};

static Org *find_org(const Call *call) {
    return fleet_org_named(call->admission->fleet, call->route.namespace, call->route.org);
}

static void on_left(void *context) {
    Call *call = context;
    auth_check_cancel(call->check);
    kube_call_cancel(call->lookup);
    session_op_detach(call->op);
    free(call);
}

static void on_session_op_done(const Refusal *refusal, const Worker *worker, void *context) {
    AUTO(free) Call *call = context;
    if (refusal) {
        caller_refuse(&call->caller, find_org(call), refusal);
    } else if (call->route.endpoint == ENDPOINT_RENEW) {
        AUTO(json_free)
        Json *lease = session_lease_encode(call->admission, &worker->uid, &worker->lifecycle);
        http_reply_json(call->caller.exchange, 200, lease);
    } else {
        http_reply(call->caller.exchange, 204, NULL, NULL);
    }
}

static Refusal start_session_op(Call *call, const Org *org, const Params *params) {
    SessionId id;
    if (!session_id_parse(call->route.session, org, &id))
        return session_not_found(org->name);
    if (!fleet_key(call->admission->fleet))
        return refusal_new(REFUSAL_UNAVAILABLE, NULL, "this shim has no signing key yet");
    SessionAct release = params->discard ? SESSION_DISCARD : SESSION_RELEASE;
    call->op = session_op_start(call->admission, org, &id,
                                call->route.endpoint == ENDPOINT_RENEW ? SESSION_RENEW : release,
                                on_session_op_done, call);
    return (Refusal){.code = REFUSAL_NONE};
}

static bool read_params(const Call *call, const Org *org, Params *params, Error *error) {
    size_t size;
    HttpExchange *exchange = call->caller.exchange;
    const char *body = http_body(exchange, &size);
    if (!params_parse(call->route.endpoint, body, size, http_query(exchange), params, error))
        return false;
    if (params->hold && !call->caller.wants_stream)
        return FAIL(error, "hold needs a stream: send the header Accept: text/event-stream");
    bool has_limits = org->pool->exists && !org->pool->spec.problem;
    return !has_limits || overrides_check(org->pool, params->profile, params->ttl, error) ||
           FAIL_WITHIN(error, "org \"%s\"", org->name);
}

/* Unless it refuses, the exchange has been answered or is someone else's now. */
static Refusal dispatch(Call *call, Org *org, const Principal *principal) {
    Admission *admission = call->admission;
    Params params;
    Error error;
    if (!org) {
        const Refusal outage = admission_outage(admission);
        return outage.code ? outage
                           : refusal_new(REFUSAL_ORG_NOT_FOUND, NULL,
                                         "there is no org \"%s\" in namespace \"%s\"",
                                         call->route.org, call->route.namespace);
    }
    if (!read_params(call, org, &params, &error))
        return refusal_new(REFUSAL_INVALID_REQUEST, NULL, "%s", error.message);

    switch (call->route.endpoint) {
    case ENDPOINT_GET_READY:
        return readiness_report(admission, org, call->caller);
    case ENDPOINT_AWAIT_READY:
        return flight_join(admission, org, call->caller, &params);
    case ENDPOINT_ACQUIRE:
        return waiter_admit(admission, org, call->caller, &params, principal, call->arrived);
    default:
        return start_session_op(call, org, &params);
    }
}

static Refusal auth_notice(const Call *call, AuthDecision verdict) {
    if (verdict == AUTH_UNAUTHENTICATED)
        return refusal_new(
            REFUSAL_UNAUTHENTICATED, NULL,
            "send a valid Kubernetes token with the audience \"hotpool\" as a bearer");
    if (verdict == AUTH_FORBIDDEN)
        return refusal_new(REFUSAL_FORBIDDEN, NULL, "this token may not make this call on orgs/%s",
                           call->route.endpoint <= ENDPOINT_AWAIT_READY ? "ready" : "sessions");
    return refusal_new(REFUSAL_UNAVAILABLE, NULL, "the token cannot be checked at the moment");
}

static void conclude(Call *call, const Org *org, Refusal refusal) {
    if (refusal.code)
        caller_refuse(&call->caller, org, &refusal);
    if (!call->op)
        free(call);
}

static void on_looked_up(const KubeReply *reply, void *context) {
    Call *call = context;
    call->lookup = NULL;
    if (reply->outcome == KUBE_OK)
        fleet_offer(call->admission->fleet, &KUBE_ORGS, reply->object);
    Org *org = find_org(call);
    conclude(call, org,
             org || reply->outcome == KUBE_OK || reply->outcome == KUBE_NOT_FOUND
                 ? dispatch(call, org, NULL)
                 : refusal_new(REFUSAL_UNAVAILABLE, NULL, "the org could not be read: %s",
                               reply->message));
}

/* Another replica may have granted a session for an org that this one has yet to see. */
static bool look_up_org(Call *call) {
    const AdmissionOptions *options = &call->admission->options;
    if (!call->route.session[0] ||
        (options->namespace && !text_equal(options->namespace, call->route.namespace)))
        return false;
    call->lookup = kube_call(options->kube, &(KubeRequest){.verb = KUBE_GET,
                                                           .resource = &KUBE_ORGS,
                                                           .namespace = call->route.namespace,
                                                           .name = call->route.org,
                                                           .priority = KUBE_PRIORITY_SESSION,
                                                           .done = on_looked_up,
                                                           .context = call});
    return true;
}

static void on_verdict(AuthDecision verdict, const Principal *principal, void *context) {
    Call *call = context;
    call->check = NULL;
    if (verdict != AUTH_ALLOWED) {
        conclude(call, NULL, auth_notice(call, verdict));
        return;
    }
    bool synced = fleet_synced(call->admission->fleet);
    Org *org = synced ? find_org(call) : NULL;
    if (org || !synced || !look_up_org(call))
        conclude(call, org, dispatch(call, org, principal));
}

void admission_serve(HttpExchange *exchange, void *context) {
    Admission *admission = context;
    Call *call = NEW(Call, .admission = admission, .caller = caller_of(exchange),
                     .arrived = clock_seconds());
    RefusalCode refusal = route_parse(http_method(exchange), http_path(exchange), &call->route);
    if (refusal) {
        const Refusal notice = route_notice(&call->route, refusal);
        if (refusal == REFUSAL_METHOD_NOT_ALLOWED)
            http_set_header(exchange, "Allow", call->route.allow);
        caller_refuse(&call->caller, NULL, &notice);
        free(call);
        return;
    }

    http_on_leave(exchange, on_left, call);
    if (!admission->authorizer) {
        on_verdict(AUTH_ALLOWED, NULL, call);
        return;
    }
    const AuthAttributes question = {.token = http_bearer_token(exchange),
                                     .namespace = call->route.namespace,
                                     .org = call->route.org,
                                     .permission = PERMISSIONS[call->route.endpoint]};
    AuthCheck *check = authorizer_check(admission->authorizer, &question, on_verdict, call);
    if (check)
        call->check = check;
}
