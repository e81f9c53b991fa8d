#include "reconcile/retry.h"

#include "base/log.h"

#define FIRST_DELAY ((Millis)100)
#define LONGEST_DELAY (5 * SECOND)

Millis retry_delay(Retry *retry, bool failed) {
    retry->failures = failed ? retry->failures + 1 : 0;
    return failed ? backoff_delay(retry->failures, FIRST_DELAY, LONGEST_DELAY) : 0;
}

void retry_log(const char *namespace, const char *org, const char *action, const char *kind,
               const char *name, const char *error) {
    LOG_WARN("write failed; will retry", "namespace", namespace, "org", org, "action", action, kind,
             name, "error", error);
}
