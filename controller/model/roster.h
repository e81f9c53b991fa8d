/* Files workers and requests in their org, and keeps the org's and the pool's counts. */
#pragma once

#include "model/org.h"

/* Files a worker by its state, or among the strays if the org's pool does not own it. */
void roster_add(Org *org, Worker *worker);

/* Sets a worker aside as a stray, for roster_refile() to file with the rest. */
void roster_defer(Org *org, Worker *worker);

void roster_remove(Worker *worker);

/* Files all of an org's workers afresh, after its pool has come or gone. */
void roster_refile(Org *org);

/* Moves its org's `active_at` on. A session counts as activity from its start to its end. */
void roster_note_activity(const Worker *worker, bool was_hot, Millis now);

void roster_add_request(Org *org, Request *request);
void roster_remove_request(Request *request);
Request *roster_request(const Org *org, const RequestName *name);

/* Counts leave strays out. */
int64_t roster_starting(const Org *org);
int64_t roster_size(const Org *org);
