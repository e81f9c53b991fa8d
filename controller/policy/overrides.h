/* What a session may choose for itself. */
#pragma once

#include "model/pool.h"

/* A 0 in `profile`, or TTL_INHERITED, means that the request did not choose. */
bool overrides_check(const Pool *pool, Profile profile, Millis ttl, Error *error);
