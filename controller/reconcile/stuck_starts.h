/* Reports a start that is stuck, without waiting for its startupTimeout. */
#pragma once

#include "reconcile/leader.h"

/* Keeps the org's LeaderOrgState.stuck_start up to date, and records an Event when it changes. */
void stuck_starts_reconcile(Leader *leader, Org *org);
