/* Private to fleet/: recognises a restore of etcd with `--bump-revision`, from the stored pods
 * alone. That is the only sign of a restore for a server that was not running before it. */
#pragma once

#include "model/worker.h"

/* Whether etcd's revision has grown, since the worker's pod was last written, by more than any
 * cluster could have written in that time. */
bool revision_was_bumped_since(const Worker *worker, uint64_t revision, Millis now);
