/* Why a snapshot may not be what the servers go by. Each adds sentences to the array `warnings`. */
#pragma once

#include "plugin/snapshot.h"

/* Returns false only if it is certain that no controller leads. */
bool warnings_about_leader(const Scope *scope, Json *warnings);

/* Of the statuses that lag their specs. */
void warnings_about_statuses(const Snapshot *snapshot, Json *warnings);
