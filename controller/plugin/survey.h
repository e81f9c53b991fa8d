/* A snapshot of some orgs in the servers' own model, on which their policy can be run. */
#pragma once

#include "model/org.h"
#include "model/transition.h"
#include "plugin/plugin.h"

/* A worker, and what only the plugin wants to know of it. Each worker of a survey is one. */
typedef struct Sighting {
    Worker worker;
    char *node;
    bool selected;

    /* Set by fates_foresee(). */
    bool protected; /* only a floor keeps it */
    Millis ends_at; /* when it is retired if it gets no session; NEVER if it is not */
    Cause end;
    struct Sighting *next;
} Sighting;

static inline Sighting *sighting_of(Worker *worker) {
    return (Sighting *)worker;
}

typedef struct Survey {
    Millis now;
    Pool *pools;         /* by key */
    Org *orgs;           /* by key; some may stand in for deleted ones */
    Sighting *sightings; /* by namespace, org, state and name */
    bool takes_orphans;
} Survey;

/* Loads the scope's org, or else all that its selector picks. A selector that names one of
 * hotpool's labels picks workers instead. With an org's name, no other org's pods are read: the
 * pool's status stands in for them. */
Survey *survey_take(const Scope *scope, Error *error);
void survey_free(Survey *survey);
DEFINE_AUTO(Survey, survey_free)

/* Adds the requests that are waiting. */
bool survey_add_requests(Survey *survey, const Scope *scope, Error *error);

/* A count in a stored status. */
int64_t status_count_of(const Meta *meta, const char *field);
