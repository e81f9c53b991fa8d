/* An Org, with its workers and its requests. */
#pragma once

#include "model/pool.h"
#include "model/worker.h"

enum {
    MAX_PROFILE_FLOORS = 16
};

typedef struct ProfileFloor {
    Profile profile;
    int64_t workers;
} ProfileFloor;

typedef struct OrgSpec {
    int64_t floor;
    int64_t max_workers; /* or UNLIMITED */
    Profile profile;     /* 0 defers to the pool */
    Millis ttl;
    char *settings; /* {image, env, envFrom, serviceAccountName}, as JSON */
    ProfileFloor *profile_floors;
    size_t profile_floor_count;
    Footprint max_hot_idle; /* each part may be UNLIMITED */
    Millis floor_max_idle;  /* or NEVER */
    int64_t prewarm;
    char *problem; /* why this spec is unusable, or NULL */
} OrgSpec;

/* The latest trouble in starting a worker. It counts only while the org is at that version. */
typedef struct StartFailure {
    Version version;
    Millis at;
    char *reason;
    char *message;
    unsigned streak; /* failed attempts in a row */
    Millis retry_at;
} StartFailure;

/* Workers of one version that started well, and were lost unused soon after. */
typedef struct EarlyLosses {
    Version version;
    unsigned streak;
    Millis retry_at; /* for prewarm; requests do not wait for it */
} EarlyLosses;

typedef struct WorkerList {
    Worker *first;
    int64_t count;
} WorkerList;

struct Org {
    char *key; /* NAMESPACE/POOL/UID */
    char *name;
    Uid uid;
    Pool *pool;

    /* An org that does not exist stands in for one that pods or requests refer to. */
    bool exists;
    bool gone; /* it is known not to exist, rather than not seen yet */
    Meta meta;
    OrgSpec spec;

    /* The spec over the pool's. The version is empty unless both are usable. */
    Version version;
    Profile profile;
    Millis ttl;

    WorkerList workers[WORKER_STATES]; /* parked ones with the most recently parked first */
    Worker *unowned_workers;
    int64_t leaving;         /* of the workers that are not retired yet */
    WorkerRequest *requests; /* by name, in order of arrival */

    Millis active_at; /* when it last had a session */
    StartFailure failure;
    EarlyLosses early_losses;

    void *userdata;   /* for whoever listens to the fleet */
    Org *prev, *next; /* in the pool */
    UT_hash_handle hh;
};

#define WORKERS_FOREACH(worker, org, state) \
    for (Worker * (worker) = (org)->workers[state].first; (worker); (worker) = (worker)->next)

/* Joins the pool's list. */
Org *org_new(Pool *pool, const char *name, const char *uid);

/* Leaves the pool's list. Its workers and requests must have left first. */
void org_free(Org *org);

/* Takes in the resource, or with NULL its absence. Call org_settle() next. */
void org_decode(Org *org, Json *object, Millis now);

/* Works out the version, the profile and the TTL. `public_key` is NULL while there is none. */
void org_resolve(Org *org, const char *public_key);

static inline bool org_has_version(const Org *org) {
    return org->version.text[0];
}

/* Whether it, or its pool, is being deleted or has been. */
static inline bool org_is_draining(const Org *org) {
    return org->gone || org->meta.deleting || org->pool->meta.deleting;
}

/* Why the org can have no new session at all; no refusal if it can. */
Notice org_refusal(const Org *org);

/* The failure, if it concerns the current version; otherwise NULL. */
const StartFailure *org_failure(const Org *org);

/* Replaces the failure's cause, but not its back-off, unless the version is new. NULL clears it. */
void org_set_failure(Org *org, const Notice *cause, Millis now);

/* Reads the failure back from the status, where the leader keeps it. */
void org_restore_failure(Org *org);
