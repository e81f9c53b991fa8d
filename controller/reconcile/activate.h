/* Calls a new worker's activate hook until it answers. The outcome goes to worker->activation. */
#pragma once

#include "reconcile/term.h"

void activation_start(Term *term, Worker *worker);
