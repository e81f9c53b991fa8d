#include "admission/caller.h"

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

const char *session_source_name(SessionSource source) {
    return source == SOURCE_PARKED ? "hot_idle" : "cold";
}

void caller_cancel(Caller *caller) {
    if (caller->cancel)
        caller->cancel(caller->operation);
}

void caller_wait_for(Caller *caller, Callback *cancel, void *operation) {
    caller->cancel = cancel;
    caller->operation = operation;
}

void caller_refuse(Caller *caller, const Org *org, Refusal refusal) {
    bool known = org && org->exists;
    metric_add(&refusals,
               LABELS(known ? org->pool->namespace : "", known ? org->name : "",
                      refusal_code_name(refusal.code)),
               1);
    caller->on->refused(&refusal, caller->context);
}
