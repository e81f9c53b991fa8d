/* The specs that pools and orgs have had, up to the write that is being judged. */
#pragma once

#include "base/clock.h"
#include "base/json.h"

/* How old a spec may be when a shim, or a write of the controller, acts on it. The first is the
 * promised 30 s, plus the lag and the held writes that the soak injects. The second covers a leader
 * that is paused or whose writes are held. */
#define SHIM_STALENESS (36 * SECOND)
#define CONTROLLER_STALENESS (45 * SECOND)

typedef struct Spec {
    Json *fields;
    Millis until; /* when it was replaced */
    struct Spec *older;
    const char *name;
} Spec;

void specs_note(Json *line);

/* The latest spec of a pool or an org. */
const Spec *spec_of(const char *name);
const Spec *spec_of_pool(const Spec *org);

/* Each spec that was in force at `from` or since, the latest first. */
#define SPECS_SINCE(spec, latest, from) \
    for (const Spec *(spec) = (latest); (spec) && (spec)->until >= (from); (spec) = (spec)->older)

/* The names of all pools and orgs, as keys. */
Json *spec_names(void);

/* `fallback` if the field is absent. */
Millis duration_at(Json *parent, const char *key, Millis fallback);

/* Compares cpu and memory as text: the soak spells them as Kubernetes does. */
bool same_size(Json *a, Json *b);
Json *spec_default_size(const Spec *org);

/* How many expired workers of this size an org's floors and `prewarm` keep. */
int64_t spec_floor(const Spec *org, Json *size);
