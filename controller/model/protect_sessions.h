/* protectSessions: the PodDisruptionBudget that keeps evictions away from busy workers. */
#pragma once

#include "model/pool.h"

Json *protect_sessions_budget_spec(const Pool *pool);
