/* Plans for one org, and carries the plan out. */
#pragma once

#include "reconcile/leader.h"

void reconcile_org(Leader *leader, Org *org);
