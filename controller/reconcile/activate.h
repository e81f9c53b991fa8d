/* Calls a new worker's activate hook until it answers. The outcome goes to its LeaderWorkerState.
 */
#pragma once

#include "reconcile/leader.h"

void activation_start(Leader *leader, Worker *worker);
