/* Replays every write to a pod, and has each judged. */
#pragma once

#include "specs.h"
#include "verdict.h"

#include "base/collections.h"

typedef struct PodHistory {
    char *uid;
    char *name; /* NAME.UID */
    Json *now;  /* its latest line in the record */
    Millis born;
    bool gone;
    Millis parked_until; /* NEVER while it is parked */
    bool expired;        /* it was retired, and nothing but its TTL explains that */
    Json *session;       /* the client's record of its present session, if a client received it */
    Millis used_until;   /* when its latest client let go */
    Json *queries;       /* by epoch, how many the clients had answered */
    UT_hash_handle hh;
} PodHistory;

void pods_replay(void);

/* All workers that there ever were. */
PodHistory *pods_first(void);
#define PODS_FOREACH(pod) for (PodHistory * (pod) = pods_first(); (pod); (pod) = (pod)->hh.next)

/* The other pods that are left, which hold places for headroom. */
int pods_placeholders(void);

static inline const char *label(Json *line, const char *key) {
    return JSON_STRING(line, "labels", key);
}

static inline const char *annotation(Json *line, const char *key) {
    return JSON_STRING(line, "annotations", key);
}

static inline bool is_in(Json *line, const char *state) {
    return text_equal(label(line, "state"), state);
}

static inline bool has_exited(Json *line) {
    return text_equal(JSON_STRING(line, "phase"), "Failed") ||
           text_equal(JSON_STRING(line, "phase"), "Succeeded");
}

static inline int64_t epoch_of(Json *line) {
    return strtoll(text_or(annotation(line, "epoch"), "0"), NULL, 10);
}

static inline bool is_evictable(Json *line) {
    return text_equal(annotation(line, "cluster-autoscaler.kubernetes.io/safe-to-evict"), "true");
}

/* When its writer says that it entered its state. */
Millis since_of(Json *line);
