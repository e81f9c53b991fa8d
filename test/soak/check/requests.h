/* No WorkerRequest outlives its callers for long, and none is left at the end. */
#pragma once

#include "base/json.h"

void requests_check_write(Json *line);

/* After the replay. */
void requests_check_rest(void);
