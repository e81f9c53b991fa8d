/* How metrics are stored. Private to this folder.
 *
 * Nearly all series belong to an org, so those of one org, whatever their metric, share one group:
 * one hash entry that spells the namespace and the name once, with a short list of small series.
 * Any other metric has a table of its own, with one group for each series. */
#pragma once

#include "base/collections.h"
#include "telemetry/metrics.h"

typedef struct MetricSeries {
    struct MetricSeries *next;
    const Metric *metric;
    double values[]; /* then the labels that are not in the group's key, each ended by NUL */
} MetricSeries;

typedef struct SeriesGroup {
    UT_hash_handle hh;
    MetricSeries *series;
    char key[]; /* the leading labels, each ended by NUL */
} SeriesGroup;

typedef struct MetricState {
    struct MetricState *next; /* by name */
    const Metric *metric;
    size_t label_count;
    size_t key_labels;
    SeriesGroup **groups;
    SeriesGroup *own_groups;
} MetricState;

/* A histogram's values are a count for each bucket, one for all beyond, and the sum. */
enum {
    HISTOGRAM_BUCKETS = 20,
    HISTOGRAM_SUM = HISTOGRAM_BUCKETS + 1
};

extern const double HISTOGRAM_BOUNDS[HISTOGRAM_BUCKETS];

/* Every metric that has been used. */
const MetricState *metric_states(void);

char *series_labels(MetricSeries *series);
