/* Time, in milliseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A duration, or an instant on one of the two clocks. */
typedef int64_t Millis;

#define SECOND ((Millis)1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
/* Later than any deadline, yet safe to add to. */
#define NEVER (INT64_MAX / 4)

/* Since the Unix epoch: for instants that other processes read. */
Millis clock_wall(void);

/* Never jumps, and runs while the process or the machine is suspended: for local deadlines. */
Millis clock_steady(void);

/* The steady clock at full precision, for measuring. */
double clock_seconds(void);

typedef struct Timestamp {
    char text[40];
} Timestamp;

/* RFC 3339 in UTC, with milliseconds. */
Timestamp timestamp_format(Millis instant);

/* Reads RFC 3339 with any precision and offset. NULL is not a timestamp. */
bool timestamp_parse(const char *text, Millis *instant);

static inline Millis millis_min(Millis a, Millis b) {
    return a < b ? a : b;
}

static inline Millis millis_max(Millis a, Millis b) {
    return a > b ? a : b;
}

static inline Millis millis_clamp(Millis value, Millis least, Millis most) {
    return millis_min(millis_max(value, least), most);
}

/* The pause after the given number of failures in a row: `first`, doubling up to `limit`. */
Millis backoff_delay(unsigned failures, Millis first, Millis limit);
