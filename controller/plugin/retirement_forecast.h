/* What will become of each worker. */
#pragma once

#include "plugin/snapshot.h"
#include "plugin/terminal.h"

/* Fills in when and why each worker will be retired. */
void retirement_forecast_all(Snapshot *snapshot);

/* A few words for a table, and whole sentences. */
Phrase retirement_brief(const WorkerView *view, Millis now);
Phrase retirement_sentences(const WorkerView *view, Millis now);
Style retirement_style(const WorkerView *view, Millis now);

/* The worker in a document. */
Json *worker_view_encode(const WorkerView *view, Millis now);

/* "2 cpu, 4Gi". */
Phrase profile_phrase(Profile profile);
