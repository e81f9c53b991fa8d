/* Plans for one org, and carries the plan out. */
#pragma once

#include "reconcile/leader.h"

void reconcile_org(Leader *leader, Org *org);

/* The same for an org whose turn it is at its pool's free places. */
void reconcile_org_with_turn(Leader *leader, Org *org);
