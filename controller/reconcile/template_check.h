/* Has the API server judge a pool's template, by creating a worker's pod in a dry run. */
#pragma once

#include "reconcile/leader.h"

/* Starts the check if the pool needs one. Its verdict goes to the LeaderPoolState. */
void template_check_reconcile(Leader *leader, Pool *pool);

/* Whether the pool's present template has no verdict yet, and will get one. */
bool template_check_is_pending(Pool *pool);
