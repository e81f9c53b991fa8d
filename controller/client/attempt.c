/* Even a plain answer is read as a stream of bytes, because only then does cancelling the HTTP call
 * close its connection, which is how the shim learns that a caller has left. */
#include "client/attempt.h"

#include "client/sse_parser.h"

#include <event2/buffer.h>

enum {
    MAX_BODY = 64 * 1024
};

struct ShimAttempt {
    ShimAttemptOptions options; /* without what they point to */
    char *shim_url;
    HttpCall *http;
    SseParser *events;     /* for a stream */
    struct evbuffer *body; /* otherwise */
    Json *answer;          /* the body, or the event that ends the stream */
    bool is_problem;       /* that event is `error` */
    bool reached, holding;
    bool notifying; /* the listener may be running, so a cancel must not free the attempt yet */
};

static void attempt_free(ShimAttempt *attempt) {
    sse_parser_free(attempt->events);
    if (attempt->body)
        evbuffer_free(attempt->body);
    json_free(attempt->answer);
    free(attempt->shim_url);
    free(attempt);
}

void shim_attempt_cancel(ShimAttempt *attempt) {
    if (!attempt)
        return;
    http_call_cancel(TAKE(attempt->http));
    if (!attempt->notifying)
        attempt_free(attempt);
}

static void on_held_event(ShimAttempt *attempt, const char *name, Json *data) {
    const ShimStreamListener *listener = &attempt->options.listener;
    ShimGrant grant;
    if (text_equal(name, "session") && shim_grant_decode(data, &grant)) {
        attempt->holding = true;
        listener->granted(&grant, attempt->options.listener_context);
    } else if (text_equal(name, "renewed") && shim_lease_decode(data, &grant.lease)) {
        attempt->holding = true;
        listener->renewed(&grant.lease, attempt->options.listener_context);
    }
}

static void on_event(const char *name, const char *text, size_t size, void *context) {
    ShimAttempt *attempt = context;
    const ShimAttemptOptions *options = &attempt->options;
    AUTO(json_free) Json *data = shim_answer_parse(text, size);
    if (!data || !attempt->http || attempt->answer)
        return;
    if (text_equal(name, "status")) {
        const Progress progress = shim_progress_decode(data);
        if (options->listener.progress)
            options->listener.progress(&progress, options->listener_context);
    } else if (options->hold && !text_equal(name, "error")) {
        on_held_event(attempt, name, data);
    } else if (text_equal(name, "error") || text_equal(name, "session") ||
               text_equal(name, "ready")) {
        attempt->is_problem = text_equal(name, "error");
        attempt->answer = TAKE(data);
    }
}

static bool on_data(const char *bytes, size_t size, void *context) {
    ShimAttempt *attempt = context;
    attempt->reached = true;
    if (attempt->body)
        return evbuffer_get_length(attempt->body) + size <= MAX_BODY &&
               evbuffer_add(attempt->body, bytes, size) == 0;
    attempt->notifying = true;
    bool within_limits = sse_parser_feed(attempt->events, bytes, size);
    attempt->notifying = false;
    if (attempt->http)
        return within_limits;
    attempt_free(attempt);
    return false;
}

/* A stream's last event counts even if the connection broke just after it. */
static bool decode_result(ShimAttempt *attempt, const HttpResponse *response, ShimResult *result) {
    bool ok = response->status / 100 == 2;
    if (response->status && !ok) {
        attempt->answer = shim_answer_parse(response->body, response->size);
        attempt->is_problem = true;
    } else if (ok && attempt->body) {
        attempt->answer = shim_answer_parse((const char *)evbuffer_pullup(attempt->body, -1),
                                            evbuffer_get_length(attempt->body));
    }
    if (attempt->is_problem)
        return shim_problem_decode(attempt->answer, result);
    if (ok && attempt->holding) {
        *result = (ShimResult){.outcome = SHIM_SUCCEEDED, .reached = true};
        return true;
    }
    return (ok || attempt->answer) &&
           shim_success_decode(attempt->options.operation, attempt->answer, result);
}

static ShimResult no_answer(const ShimAttempt *attempt, const HttpResponse *response) {
    char status[64];
    TEXT_PRINT(status, "HTTP status %d%s", response->status,
               response->status / 100 == 2 ? ", without the expected content" : "");
    return (ShimResult){.outcome = SHIM_NO_ANSWER,
                        .refusal =
                            refusal_new(REFUSAL_NONE, NULL, "no answer from a shim at %s: %s",
                                        attempt->shim_url, text_or(response->error, status)),
                        .reached = attempt->reached || response->status};
}

static void on_response(const HttpResponse *response, void *context) {
    ShimAttempt *attempt = context;
    ShimResult result;
    if (!decode_result(attempt, response, &result))
        result = no_answer(attempt, response);
    attempt->options.done(&result, attempt->options.context);
    attempt_free(attempt);
}

ShimAttempt *shim_attempt_start(const ShimAttemptOptions *options) {
    const ShimEndpoint *endpoint = options->endpoint;
    ShimAttempt *attempt =
        NEW(ShimAttempt, .options = *options, .shim_url = text_copy(endpoint->url));
    if (options->stream)
        attempt->events = sse_parser_new(on_event, attempt);
    else
        attempt->body = allocated(evbuffer_new());

    AUTO(free) char *url = text_format("%s%s", endpoint->url, options->path);
    AUTO(free)
    char *authorization =
        endpoint->token ? text_format("Authorization: Bearer %s", endpoint->token) : NULL;
    const char *const headers[] = {options->stream ? "Accept: text/event-stream"
                                                   : "Accept: application/json",
                                   "Content-Type: application/json", authorization, NULL};
    attempt->http = http_call(&(HttpRequest){
        .method = options->method,
        .url = url,
        .headers = headers,
        .body = options->body ? json_text(options->body) : NULL,
        .transport = endpoint->transport,
        .timeout = options->timeout,
        .data = on_data,
        .done = on_response,
        .context = attempt,
    });
    return attempt;
}
