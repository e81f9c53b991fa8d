/* The fleet in numbers, and what its floors cost. Only the leader reports them, so they add up. */
#pragma once

#include "reconcile/books.h"

/* Takes note of the workers that a plan spares. */
void gauges_note_spared(Term *term, Org *org, const Plan *plan);

/* The metric collector; its context is the term. */
void gauges_collect(void *context);

void gauges_clear(void);
