/* Outdated parked workers are kept for a while, in case of a rollback. The pool retires one in each
 * versionReapInterval, and an org gives up its longest idle first. */
#include "policy/match.h"
#include "policy/planning.h"

void plan_version_reaper(ParkedWorkers *parked) {
    Plan *plan = parked->plan;
    bool may_reap = plan->in.may_reap;
    for (size_t i = parked->count; i-- > 0;) {
        const Worker *worker = parked->workers[i];
        if (!worker || worker->writes || match_is_current(worker))
            continue;
        if (!may_reap) {
            plan->awaits[POOL_QUEUE_REAP] = true;
            return;
        }
        parked_retire(parked, i, CAUSE_OUTDATED);
        may_reap = false;
    }
}
