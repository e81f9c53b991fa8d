/* Which of a pool's fixtures should exist. A fixture is never edited: one that differs is deleted,
 * which leaves its slot to be filled. */
#pragma once

#include "model/fixture.h"

typedef struct Upkeep {
    int64_t wanted;
    int64_t ready;
    const Fixture *unready;  /* a wanted one that is not ready, or NULL */
    const Fixture *unwanted; /* one to delete, or NULL */
    int64_t vacant;          /* a slot to fill, or -1 */
    Millis review_at;
} Upkeep;

/* `fixtures` lists those of this kind that bear the pool's name. */
Upkeep upkeep_plan(const Pool *pool, FixtureKind kind, const Fixture *fixtures, Millis now);
