/* The HTTP status under which the shim reports each refusal. */
#pragma once

#include "model/refusal.h"

int refusal_http_status(RefusalCode code);
