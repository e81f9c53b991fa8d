/* Who owns a pool's pods and its budget.
 *
 * When a pool is deleted in the foreground, the garbage collector at once deletes whatever has no
 * other owner, in a session or not. So everything has a second owner: the pool's WorkerSet, which
 * nothing owns, and which the leader deletes last. The collector then only removes the reference to
 * the pool. The WorkerSet is the controller, so that drains and autoscalers still find one. */
#pragma once

#include "model/pool.h"

typedef struct Owners {
    Uid pool;       /* empty if it has no such owner */
    Uid worker_set; /* likewise */
    bool has_controller;
} Owners;

Owners owners_decode(Json *metadata);

/* Whether an object that bears the pool's name in its label belongs to the pool. A WorkerSet's
 * objects pass from one pool of that name to the next. */
bool owners_include(const Owners *owners, const Pool *pool);

/* Whether an object has lost all of its owners, as `--cascade=orphan` leaves one that had only the
 * pool. */
static inline bool owners_are_missing(const Owners *owners) {
    return !owners->pool.text[0] && !owners->worker_set.text[0] && !owners->has_controller;
}

/* The ownerReferences of a new object. */
Json *owners_encode(const Pool *pool);

/* The ownerReferences of a strategic merge patch that gives an object the owners that it lacks, and
 * leaves those of other kinds alone. NULL if it lacks none. */
Json *owners_patch(const Owners *owners, const Pool *pool);
