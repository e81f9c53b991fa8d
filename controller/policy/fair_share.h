/* Fairness between the orgs of a full pool. A busy org would otherwise hand each released worker to
 * its own next caller, and never leave a place to another org. */
#pragma once

#include "model/org.h"

/* Whether a worker whose session has ended must be retired, so that its place goes to an org that
 * has a queued request and no worker, or at least two fewer. An org keeps as many as its floor. */
bool fair_share_yields(const Worker *worker, Millis now);

/* Whether a free place goes to `a` before `b`: it has fewer workers, or has gone longer without
 * one. Each has waited for room since the given time. */
bool fair_share_precedes(const Org *a, Millis a_since, const Org *b, Millis b_since);
