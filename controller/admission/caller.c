#include "admission/caller.h"

#include "api/status_code.h"
#include "telemetry/metrics.h"

static Metric refusals = {
    .name = "hotpool_admission_refusals_total",
    .help = "Calls that ended in an error. The org is empty unless the caller may use it.",
    .type = METRIC_COUNTER,
    .labels = {"namespace", "org", "code"},
};

void caller_declare_metrics(const Org *org) {
    static const RefusalCode WATCHED[] = {REFUSAL_ORG_CAP_REACHED, REFUSAL_CAPACITY_EXHAUSTED,
                                          REFUSAL_START_FAILED, REFUSAL_UNAVAILABLE,
                                          REFUSAL_TIMEOUT};
    for (size_t i = 0; i < COUNT_OF(WATCHED); i++)
        metric_declare(&refusals,
                       LABELS(org->pool->namespace, org->name, refusal_code_name(WATCHED[i])));
    metric_declare(&refusals, LABELS("", "", refusal_code_name(REFUSAL_UNAVAILABLE)));
}

Caller caller_of(HttpExchange *exchange) {
    const char *accept = http_header(exchange, "Accept");
    return (Caller){exchange, accept && strcasestr(accept, "text/event-stream"), false};
}

void caller_accept(Caller *caller) {
    if (caller->wants_stream && !caller->streaming)
        http_stream_begin(caller->exchange);
    caller->streaming = caller->wants_stream;
}

Json *status_encode(const Progress *progress) {
    return JSON_OBJECT({"state", json_string("STARTING")},
                       {"reason", json_string(progress->reason)},
                       {"message", json_string(progress->message)});
}

void caller_tell(Caller *caller, const char *event, const char *json) {
    caller_accept(caller);
    if (caller->streaming)
        http_stream_event(caller->exchange, event, json);
}

void caller_answer(Caller *caller, int status, const char *event, const char *json) {
    caller_tell(caller, event, json);
    if (caller->streaming)
        http_stream_end(caller->exchange);
    else
        http_reply(caller->exchange, status, "application/json", json);
}

void caller_refuse(Caller *caller, const Org *org, const Refusal *refusal) {
    const char *code = refusal_code_name(refusal->code);
    int status = refusal_http_status(refusal->code);
    bool known = org && org->exists;
    metric_add(&refusals, LABELS(known ? org->pool->namespace : "", known ? org->name : "", code),
               1);

    AUTO(json_free) Json *problem = http_problem(status, code, refusal->message);
    if (refusal->reason[0])
        json_set(problem, "reason", json_string(refusal->reason));
    if (caller->streaming) {
        caller_answer(caller, status, "error", json_text(problem));
        return;
    }
    if (status == 429 || status == 503)
        http_set_header(caller->exchange, "Retry-After", "1");
    if (status == 401)
        http_set_header(caller->exchange, "WWW-Authenticate", "Bearer realm=\"hotpool\"");
    http_reply_problem(caller->exchange, problem);
}
