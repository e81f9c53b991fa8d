/* Creates and deletes a pool's fixtures: one write at a time for each kind. */
#pragma once

#include "policy/upkeep.h"
#include "reconcile/term.h"

void fixtures_reconcile(Term *term, Pool *pool, FixtureKind kind);

/* How they stand now. Only the number wanted means anything until the inventory is synced. */
Upkeep fixtures_survey(const Term *term, const Pool *pool, FixtureKind kind);

/* Why they stand so, for the pool's condition. */
Notice fixtures_notice(const Term *term, Pool *pool, FixtureKind kind, const Upkeep *upkeep);
