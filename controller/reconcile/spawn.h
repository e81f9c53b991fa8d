/* Creates worker pods. */
#pragma once

#include "reconcile/term.h"

/* `request` is NULL for a worker that nobody asked for. */
void spawn_start(Term *term, Org *org, const Request *request, Profile profile);

/* Ends the spawn that made this worker, if it is still under way. */
void spawn_note_arrival(Term *term, const Worker *worker);

void spawn_cancel_all(Term *term);
