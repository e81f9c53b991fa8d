/* Carries out policy/dispatch.h for one org's queue. */
#pragma once

#include "admission/org_queue.h"

void dispatch_sessions(OrgQueue *queue);
