/* Go durations, such as "300ms" or "1h30m". */
#pragma once

#include "base/clock.h"
#include "base/error.h"

/* Refuses a negative duration, and one that is not a whole number of milliseconds. */
bool duration_parse(const char *text, Millis *duration, Error *error);

typedef struct DurationText {
    char text[48];
} DurationText;

/* The shortest exact spelling: "0s", "250ms", "1.5s", "1h30m". */
DurationText duration_format(Millis duration);
