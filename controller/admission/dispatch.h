/* Decides what each of a desk's session waiters does next. */
#pragma once

#include "admission/desk.h"

void dispatch_sessions(Desk *desk);
