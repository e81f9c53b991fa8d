/* Keeps up to date what a worker's pod says apart from its lifecycle: its owners, and whether
 * its node is cordoned. */
#pragma once

#include "reconcile/leader.h"

void worker_metadata_reconcile(Leader *leader, Org *org);
