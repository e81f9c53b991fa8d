/* Deals faults from a shuffled deck, so that each kind comes once before any comes again. They
 * overlap, but a server has one at a time, and one shim is always left alone. */
#pragma once

#include "base/clock.h"

/* `only` names the one kind to deal, or is NULL. */
void faults_start(const char *cluster_folder, Millis interval, const char *only);

/* Deals no more. Those under way run their course. */
void faults_stop(void);

int faults_dealt(void);
int faults_active(void);
