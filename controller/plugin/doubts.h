/* Why a survey may not be what the servers go by. Each adds sentences to the array `doubts`. */
#pragma once

#include "plugin/survey.h"

/* Returns false only if it is certain that no controller leads. */
bool doubts_about_leader(const Scope *scope, Json *doubts);

/* Of the statuses that lag their specs. */
void doubts_about_statuses(const Survey *survey, Json *doubts);
