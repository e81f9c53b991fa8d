/* Plans for one org, and carries the plan out. */
#pragma once

#include "reconcile/term.h"

void reconcile_org(Term *term, Org *org);
