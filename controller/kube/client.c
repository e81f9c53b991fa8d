/* A call takes a place in its lane before it is sent, and keeps it through its retries until the
 * server has answered, even if it was cancelled meanwhile. So the lanes bound what the server sees,
 * and a server that asks us to slow down slows the whole lane. */
#include "kube/client.h"

#include "base/collections.h"
#include "kube/identity.h"
#include "kube/turns.h"
#include "kube/wire.h"
#include "telemetry/metrics.h"

enum {
    DEFAULT_TIMEOUT = 10 * SECOND,
    MAX_RETRY_AFTER = MINUTE,
    MAX_ATTEMPTS = 4,
    MAX_RESPONSE = 64 << 20,
};

static const size_t LANE_WIDTHS[] = {
    [KUBE_LANE_NORMAL] = 8,     [KUBE_LANE_SESSION] = 64, [KUBE_LANE_REVIEW] = 16,
    [KUBE_LANE_BACKGROUND] = 2, [KUBE_LANE_LEASE] = 2,    [KUBE_LANE_INFORMER] = SIZE_MAX,
};

static Metric requests = {
    .name = "hotpool_api_requests_total",
    .help = "Requests to the Kubernetes API, by HTTP status; 0 is no answer.",
    .type = METRIC_COUNTER,
    .labels = {"verb", "resource", "code"},
};
static Metric latency = {
    .name = "hotpool_api_request_duration_seconds",
    .help = "Time from sending a request to the Kubernetes API to its answer; no lists or watches.",
    .type = METRIC_HISTOGRAM,
    .labels = {"verb", "resource"},
};

typedef enum CallState {
    CALL_QUEUED,
    CALL_UNSIGNED, /* waits for a credential */
    CALL_SENT,
    CALL_PAUSED, /* waits out a Retry-After */
    CALL_ENDING, /* its `done` is running */
} CallState;

typedef struct Lane {
    Turns queue;
    size_t taken;
} Lane;

struct KubeClient {
    KubeConfig *config;
    Identity *identity;
    Lane lanes[COUNT_OF(LANE_WIDTHS)];
    KubeCall *calls;
    size_t busy;
    Millis doubt_before; /* connections that lay idle at this instant may be dead */
};

struct KubeCall {
    KubeClient *client;
    CallState state;
    KubeVerb verb;
    KubeLane lane;
    const char *verb_label, *resource;
    char *url, *body;
    Millis timeout;
    const Outline *outline;
    HttpData *data;
    KubeDone *done;
    void *context;
    bool cancelled;
    bool doomed; /* the renewal that it waited for has failed */
    unsigned attempts, credential;
    double sent_at;
    HttpCall *http;
    Timer *pause;
    Turn turn;
    KubeCall *prev, *next;
};

static void on_response(const HttpResponse *response, void *context);

static bool on_data(const char *data, size_t size, void *context) {
    KubeCall *call = context;
    return call->data(data, size, call->context);
}

static void call_send(KubeCall *call) {
    KubeClient *client = call->client;
    Credential credential;
    call->state = identity_credential(client->identity, &credential) ? CALL_SENT : CALL_UNSIGNED;
    if (call->state == CALL_UNSIGNED)
        return;
    const WireVerb *verb = &WIRE_VERBS[call->verb];
    Millis trusted_for = clock_steady() - client->doubt_before + 1;
    call->attempts++;
    call->credential = credential.serial;
    call->sent_at = clock_seconds();
    call->http = http_call(&(HttpRequest){
        .method = verb->method,
        .url = call->url,
        .headers = (const char *const[]){"Accept: application/json", verb->content_type,
                                         credential.header, NULL},
        .body = call->body,
        .transport = &credential.transport,
        .timeout = call->timeout,
        .max_idle = millis_min(trusted_for, MINUTE),
        .max_response = MAX_RESPONSE,
        .data = call->data ? on_data : NULL,
        .done = on_response,
        .context = call,
    });
}

static void call_free(KubeCall *call) {
    KubeClient *client = call->client;
    Lane *lane = &client->lanes[call->lane];
    if (call->state == CALL_QUEUED)
        turns_remove(&lane->queue, &call->turn);
    else
        lane->taken--;
    client->busy -= call->lane != KUBE_LANE_INFORMER;
    DL_DELETE(client->calls, call);
    http_call_cancel(call->http);
    timer_free(call->pause);
    free(call->url);
    free(call->body);
    free(call);
}

/* Frees the call and gives its place to the next in line. */
static void call_close(KubeCall *call) {
    Lane *lane = &call->client->lanes[call->lane];
    size_t width = LANE_WIDTHS[call->lane];
    call_free(call);
    if (lane->taken < width && (call = turns_next(&lane->queue))) {
        lane->taken++;
        call_send(call);
    }
}

/* `done` runs first, since it may cancel the call that would be sent next. */
static void call_end(KubeCall *call, const KubeReply *reply) {
    call->state = CALL_ENDING;
    if (call->done)
        call->done(reply, call->context);
    call_close(call);
}

/* The last Retry-After is waited out too, so that the caller's own retry honours it. */
static void on_pause_over(void *context) {
    KubeCall *call = context;
    if (call->attempts < MAX_ATTEMPTS)
        call_send(call);
    else
        call_end(call, &(KubeReply){.outcome = KUBE_UNSENT,
                                    .status = 429,
                                    .message = "the API server keeps asking us to retry later"});
}

static bool call_retry(KubeCall *call, const HttpResponse *response) {
    bool reads = call->verb == KUBE_GET;
    if (call->cancelled || (response->resent && !reads))
        return false;
    if (response->status == 401) {
        if (!identity_refused(call->client->identity, call->credential) || call->attempts > 2)
            return false;
        call_send(call);
        return true;
    }
    if (response->status != 429 && !(reads && response->status >= 500 && response->retry_after))
        return false;
    call->state = CALL_PAUSED;
    if (!call->pause)
        call->pause = timer_new(on_pause_over, call);
    timer_start(call->pause,
                millis_min(millis_max(response->retry_after, SECOND), MAX_RETRY_AFTER));
    return true;
}

static void on_response(const HttpResponse *response, void *context) {
    KubeCall *call = context;
    call->http = NULL;
    char code[12];
    TEXT_PRINT(code, "%d", response->status);
    metric_add(&requests, LABELS(call->verb_label, call->resource, code), 1);
    if (!call->data)
        metric_observe(&latency, LABELS(call->verb_label, call->resource),
                       clock_seconds() - call->sent_at);
    /* When a server vanishes, each kept connection to it would cost another call its timeout. */
    if (response->timed_out)
        call->client->doubt_before = clock_steady();
    if (call_retry(call, response))
        return;

    Error text;
    KubeReply reply = wire_reply(response, call->verb, &text);
    if (reply.outcome == KUBE_OK && call->done && !call->data)
        wire_read_object(&reply, response, call->outline, &text);
    call_end(call, &reply);
    json_free(reply.object);
}

/* Callbacks may cancel any call, so each search starts afresh. Calls made meanwhile, and those
 * that get a place meanwhile, wait for the next renewal. */
static void on_identity_settled(const char *failure, void *context) {
    KubeClient *client = context;
    KubeCall *call;
    DL_FOREACH(client->calls, call) {
        call->doomed = failure && call->state == CALL_UNSIGNED;
        if (!failure && call->state == CALL_UNSIGNED)
            call_send(call);
    }
    while (failure) {
        DL_SEARCH_SCALAR(client->calls, call, doomed, true);
        if (!call)
            break;
        call_end(call, &(KubeReply){.outcome = KUBE_UNSENT, .message = failure});
    }
}

KubeClient *kube_client_new(KubeConfig *config) {
    KubeClient *client = NEW(KubeClient, .config = config, .doubt_before = -NEVER);
    client->identity = identity_new(config, on_identity_settled, client);
    return client;
}

void kube_client_free(KubeClient *client) {
    if (!client)
        return;
    KubeCall *call, *next;
    DL_FOREACH_SAFE(client->calls, call, next)
        call_free(call);
    identity_free(client->identity);
    kube_config_free(client->config);
    free(client);
}

KubeCall *kube_call(KubeClient *client, const KubeRequest *request) {
    KubeCall *call = memory_zeroed(1, sizeof *call);
    *call = (KubeCall){
        .client = client,
        .verb = request->verb,
        .lane = request->lane,
        .verb_label = wire_verb_label(request),
        .resource = request->resource->plural,
        .url = wire_url(kube_config_server(client->config), request),
        .body = request->body ? text_copy(json_text(request->body)) : NULL,
        .timeout = request->timeout ? request->timeout : DEFAULT_TIMEOUT,
        .outline = request->outline,
        .data = request->data,
        .done = request->done,
        .context = request->context,
        .turn.owner = call,
    };
    DL_APPEND(client->calls, call);
    client->busy += call->lane != KUBE_LANE_INFORMER;
    Lane *lane = &client->lanes[call->lane];
    if (lane->taken < LANE_WIDTHS[call->lane]) {
        lane->taken++;
        call_send(call);
    } else {
        turns_add(&lane->queue, text_or(request->flow, ""), &call->turn);
    }
    return call;
}

void kube_call_cancel(KubeCall *call) {
    if (!call || call->state == CALL_ENDING)
        return;
    call->cancelled = true;
    call->done = NULL;
    if (call->state != CALL_SENT || call->data)
        call_close(call);
}

bool kube_call_is_queued(const KubeCall *call) {
    return call->state == CALL_QUEUED;
}

size_t kube_client_busy(const KubeClient *client) {
    return client->busy;
}
