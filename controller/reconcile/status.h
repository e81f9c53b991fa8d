/* The status of orgs and pools. Writes are coalesced, and made only when something differs. */
#pragma once

#include "reconcile/retried_write.h"

void status_schedule(Leader *leader, WriteTarget target);

/* The work queues' handlers. */
Millis status_write_org(const char *key, void *context);
Millis status_write_pool(const char *key, void *context);
