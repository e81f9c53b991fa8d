#include "kube/api_metrics.h"

#include "base/text.h"
#include "telemetry/metrics.h"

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

void api_metrics_count(const char *verb, const char *resource, int status) {
    char code[12];
    TEXT_PRINT(code, "%d", status);
    metric_add(&requests, LABELS(verb, resource, code), 1);
}

void api_metrics_observe(const char *verb, const char *resource, double seconds) {
    metric_observe(&latency, LABELS(verb, resource), seconds);
}
