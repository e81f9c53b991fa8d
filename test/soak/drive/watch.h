/* Records every write to pods, pools and orgs. It watches etcd itself, because a watch through the
 * API server has a gap at each restart. */
#pragma once

#include "dice.h"

#include "base/clock.h"

void watch_start(const char *etcd_url);

typedef struct Census {
    int workers, parked, requests;
    Millis changed_at; /* when a pod was last written, on the steady clock */
} Census;

Census watch_census(void);

/* "NAME.UID" of a running worker in this state, or NULL. */
char *watch_pick_worker(Dice *dice, const char *state);
