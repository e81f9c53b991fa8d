/* Samples, the servers' own consumption, and the table. */
#pragma once

#include "bench/load.h"
#include "support/servers.h"

typedef struct Samples {
    double *values;
    size_t count;
} Samples;

void samples_add(Samples *samples, double value);

/* Adds the time that each shot took, in milliseconds. */
void samples_add_volley(Samples *samples, const Volley *volley);

/* By the nearest rank; 50 is the median. */
double percentile(Samples *samples, double percent);

/* What all running servers have used so far. */
typedef struct Usage {
    double cpu_seconds;
    double writes; /* to the API server, refused ones too, but not reviews or the Lease */
    double calls;  /* of any kind, but not watches or the Lease */
} Usage;

Usage usage_now(void);
Usage usage_since(Usage before);

/* User and system time together. */
double cpu_seconds(const Server *server);
double peak_mebibytes(const Server *server);

typedef enum Bound {
    NO_GOAL,
    AT_MOST,
    AT_LEAST,
} Bound;

typedef struct Row {
    const char *what;
    double value;
    const char *unit;
    Bound bound;
    double goal;
    const char *detail; /* the baseline, and what else the value was made from; optional */
} Row;

#define ROW(...) row_print(&(Row){.what = __VA_ARGS__})
void row_print(const Row *row);
