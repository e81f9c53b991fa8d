/* maxWorkerAge: a worker whose pod is older is not handed out or parked again. */
#pragma once

#include "model/org.h"

static inline Millis worker_too_old_at(const Worker *worker) {
    return worker->created + worker->org->pool->spec.max_worker_age;
}
