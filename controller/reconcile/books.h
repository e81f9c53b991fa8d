/* What the leader notes about each org and pool. It all lasts for one term only. */
#pragma once

#include "policy/plan.h"
#include "reconcile/term.h"

/* A recurring write of which at most one is in flight, and which backs off when it fails. Times are
 * on the steady clock. */
typedef struct Chore {
    bool busy;
    unsigned failures;
    Millis not_before;
    int64_t generation; /* of its subject, at the last try */
} Chore;

typedef enum ChoreKind {
    CHORE_STATUS,
    CHORE_FINALIZER,
    CHORE_BUDGET,
    CHORE_HEADROOM,
    CHORE_CHECK, /* of a pool's template, or of whether an org is really gone */
} ChoreKind;

enum {
    CHORES = CHORE_CHECK + 1
};

/* An org's place in one of its pool's lines. */
typedef struct Place {
    Org *org; /* NULL while it is not in line */
    struct Place *prev, *next;
} Place;

typedef struct OrgBook {
    Chore chores[CHORES];
    Place places[TURNS];
    unsigned failures; /* writes to its workers and requests, in a row */
    Footprint spared;  /* what only its floors keep */
    Millis billed_to;  /* on the steady clock: the floors' cost is counted up to here */
    Prewarming prewarming;
    int64_t deferred; /* as in its latest plan */
} OrgBook;

typedef struct FixtureBook {
    Uid deleting; /* empty if the latest write was a create */
    int64_t rehearsed_generation;
    const char *reason; /* with `trouble` */
    char *trouble;      /* with the latest write, or NULL */
} FixtureBook;

typedef struct PoolBook {
    Chore chores[CHORES];
    Place *lines[TURNS];
    Millis last_turn[TURNS]; /* on the steady clock; 0 before the first */
    int64_t next_slot;
    int64_t collisions;         /* names found taken, in a row */
    int64_t checked_generation; /* whose template last got a verdict */
    char *rejection;            /* of the template, by the API server */
    int64_t worker_priority;    /* as that check showed it; UNLIMITED if it did not */
    int64_t deferred;           /* of all its orgs */
    FixtureBook fixtures[FIXTURE_KINDS];
} PoolBook;

/* These open a book on first use. */
OrgBook *org_book(Org *org);
PoolBook *pool_book(Pool *pool);

void org_book_close(Org *org);
void pool_book_close(Pool *pool);

/* For a pool that has gone: the next of its name counts its generations from 1 again. */
void pool_book_forget_checks(Pool *pool);

/* Notes how many of the org's requests will want a place in the pool. */
void org_book_defer(Org *org, int64_t requests);

/* Joins the back of a line unless already in it, or leaves it. */
void org_book_queue(Org *org, Turn turn, bool waiting);
