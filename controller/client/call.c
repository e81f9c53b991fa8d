#include "client/call.h"

#include "base/loop.h"
#include "client/attempt.h"

/* The shim's default for `wait`, and the time that it gets beyond that, for a reset hook or its own
 * `timeout` error. */
#define DEFAULT_WAIT (5 * MINUTE)
#define ANSWER_TIME (10 * SECOND)
#define RELEASE_TIME (30 * SECOND)

#define LOOKUP_INTERVAL ((Millis)20)

struct ShimCall {
    ShimCallOptions options; /* without the request's strings */
    char *path;
    Json *body;
    Millis wait_until; /* on the steady clock; NEVER if the request names no `wait` */
    unsigned attempts;
    Timer *next_attempt;
    ShimAttempt *attempt;
    char *shim_url; /* of the latest attempt */
};

void shim_call_cancel(ShimCall *call) {
    if (!call)
        return;
    shim_attempt_cancel(call->attempt);
    timer_free(call->next_attempt);
    json_free(call->body);
    free(call->path);
    free(call->shim_url);
    free(call);
}

/* The first attempt gets the whole `wait`, so that the shim's messages name the caller's value. */
static Millis remaining_wait(const ShimCall *call) {
    return call->attempts ? millis_max(call->wait_until - clock_steady(), 1)
                          : call->options.request.wait;
}

static Millis attempt_timeout(const ShimCall *call) {
    const ShimRequest *request = &call->options.request;
    if (call->options.timeout)
        return call->options.timeout;
    if (request->hold)
        return NEVER;
    if (request->operation == SHIM_ACQUIRE || request->operation == SHIM_AWAIT_READY)
        return (request->wait ? remaining_wait(call) : DEFAULT_WAIT) + ANSWER_TIME;
    return request->operation == SHIM_RELEASE ? RELEASE_TIME : ANSWER_TIME;
}

static void retry_or_finish(ShimCall *call, const ShimResult *result) {
    const ShimCallOptions *options = &call->options;
    call->attempts++;
    Millis pause = result->outcome != SHIM_SUCCEEDED && options->retry
                       ? options->retry(result, call->attempts, options->context)
                       : NEVER;
    if (clock_steady() + pause < call->wait_until) {
        timer_start(call->next_attempt, pause);
        return;
    }
    options->done(result, options->context);
    shim_call_cancel(call);
}

static void on_attempt_done(const ShimResult *result, void *context) {
    ShimCall *call = context;
    const ShimClient *client = call->options.client;
    call->attempt = NULL;
    if (client->attempt_ended)
        client->attempt_ended(call->shim_url, result, client->context);
    retry_or_finish(call, result);
}

static void send_attempt(ShimCall *call, const ShimEndpoint *endpoint) {
    const ShimRequest *request = &call->options.request;
    if (request->wait)
        shim_request_body_set_wait(call->body, remaining_wait(call));
    text_replace(&call->shim_url, endpoint->url);
    call->attempt = shim_attempt_start(&(ShimAttemptOptions){
        .endpoint = endpoint,
        .operation = request->operation,
        .method = shim_request_method(request),
        .path = call->path,
        .body = call->body,
        .stream = request->stream,
        .hold = request->hold,
        .timeout = attempt_timeout(call),
        .listener = call->options.listener,
        .listener_context = call->options.context,
        .done = on_attempt_done,
        .context = call,
    });
}

static void start_attempt(void *context) {
    ShimCall *call = context;
    const ShimClient *client = call->options.client;
    ShimEndpoint endpoint = {0};
    Error error;
    switch (client->find_endpoint(&endpoint, &error, client->context)) {
    case SHIM_LOOKUP_FOUND:
        send_attempt(call, &endpoint);
        break;
    case SHIM_LOOKUP_PENDING:
        timer_start(call->next_attempt, LOOKUP_INTERVAL);
        break;
    case SHIM_LOOKUP_FAILED:
        retry_or_finish(
            call, &(ShimResult){.outcome = SHIM_NO_ANSWER,
                                .refusal = refusal_new(REFUSAL_NONE, NULL, "%s", error.message)});
        break;
    }
}

ShimCall *shim_call_start(const ShimCallOptions *options) {
    const ShimRequest *request = &options->request;
    ShimCall *call = NEW(ShimCall, .options = *options, .path = shim_request_path(request),
                         .body = shim_request_body(request),
                         .wait_until = request->wait ? clock_steady() + request->wait : NEVER);
    call->next_attempt = timer_new(start_attempt, call);
    timer_fire_before_io(call->next_attempt);
    return call;
}
