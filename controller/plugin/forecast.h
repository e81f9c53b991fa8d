/* What a request for an org's default profile would meet if it came now. */
#pragma once

#include "model/org.h"
#include "plugin/terminal.h"

typedef enum Outlook {
    OUTLOOK_WARM,
    OUTLOOK_COLD,
    OUTLOOK_STALLED, /* it needs a new worker, and nobody is there to start one */
    OUTLOOK_REFUSED,
} Outlook;

typedef struct Forecast {
    Outlook outlook;
    RefusalCode code;
    const Worker *worker; /* the one that it gets, if that exists already */
    Json *reasons;        /* an array of sentences; the caller's to free */
} Forecast;

Forecast forecast_of(Org *org, bool has_leader, Millis now);
