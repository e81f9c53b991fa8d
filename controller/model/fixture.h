/* What a pool owns besides its workers: a disruption budget, and placeholder pods. */
#pragma once

#include "model/pool.h"
#include "model/vitals.h"

typedef enum FixtureKind {
    FIXTURE_BUDGET,      /* for protectSessions; it has slot 0 */
    FIXTURE_PLACEHOLDER, /* for headroom */
} FixtureKind;

enum {
    FIXTURE_KINDS = FIXTURE_PLACEHOLDER + 1
};

typedef struct Fixture {
    FixtureKind kind;
    char *name;
    Uid uid;
    Uid owner;
    int64_t slot; /* that its name stands for, or -1 */
    Version digest;
    Millis created;
    Vitals vitals; /* a budget is always ready */
    struct Fixture *prev, *next;
} Fixture;

/* The label that marks fixtures of this kind. Its value is their pool's name. */
const char *fixture_label(FixtureKind kind);

/* `fixture` has its kind, and is otherwise zeroed or decoded from the same object. */
void fixture_decode(Fixture *fixture, Json *object, Millis now);
void fixture_clear(Fixture *fixture);

/* A placeholder needs a pool with headroom and a usable spec. */
Json *fixture_build(const Pool *pool, FixtureKind kind, int64_t slot);

/* What a fixture carries if it is as fixture_build() would make it now. */
Version fixture_digest(const Pool *pool, FixtureKind kind);
