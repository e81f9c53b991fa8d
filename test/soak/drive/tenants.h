/* The pools and orgs of the soak, and the edits that they undergo. */
#pragma once

#include "kube/client.h"

/* The profile that some clients ask for. */
#define SMALL_CPU "500m"
#define SMALL_MEMORY "512Mi"

typedef enum Temper {
    TEMPER_BUSY,     /* short sessions, one after another */
    TEMPER_VARIED,   /* every habit there is */
    TEMPER_PRESSING, /* keeps a pool full, and its pods turning over */
    TEMPER_SELDOM,   /* stays away for longer than any TTL */
} Temper;

typedef struct Tenant {
    const char *org, *pool;
    const char *spec;
    Temper temper;
    int clients;
    int last_default, last_small; /* sessions that it has all at once, at the very end */
    int remaining;                /* workers that should outlast those */
} Tenant;

/* Ended by a NULL org. */
extern const Tenant TENANTS[];

/* Whether its workers are wiped between sessions. */
bool tenant_is_reset(const Tenant *tenant);

void tenants_create(KubeClient *kube);

/* Edits a pool or an org at each interval, until tenants_restore() undoes all but the images. */
void tenants_vary(Millis interval);
void tenants_restore(void);

/* Whether the API server has taken all of the above. */
bool tenants_written(void);
