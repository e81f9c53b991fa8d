/* Decides what each of a desk's session waiters does next. */
#pragma once

#include "admission/org_queue.h"

void dispatch_sessions(OrgQueue *queue);
