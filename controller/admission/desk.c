#include "admission/desk.h"

#include "admission/claim.h"
#include "admission/dispatch.h"
#include "admission/flight.h"
#include "admission/ticket.h"
#include "base/duration.h"

#include <inttypes.h>

/* Some things change with time alone: a lost API server, a worker's grace, a pause in asking. */
#define REVIEW_INTERVAL ((Millis)500)

static bool is_in_use(const Desk *desk) {
    return desk->flight || desk->line || desk->tickets;
}

static void review(void *context) {
    Desk *desk = context;
    flight_review(desk);
    dispatch_sessions(desk);
    if (is_in_use(desk))
        timer_start_within(desk->review, REVIEW_INTERVAL);
}

Desk *desk_of(Admission *admission, Org *org) {
    if (!org->attachment) {
        Desk *desk = NEW(Desk, .admission = admission, .org = org);
        desk->review = timer_new(review, desk);
        org->attachment = desk;
    }
    return org->attachment;
}

void desk_close(Desk *desk) {
    if (!desk)
        return;
    claims_cancel_all(desk);
    review(desk); /* the org is gone or the shim is draining, so this refuses everyone */
    timer_free(desk->review);
    desk->org->attachment = NULL;
    free(desk);
}

/* A review's cost grows with the line, so a long one gathers events for a moment. */
void desk_wake(Desk *desk) {
    enum {
        WAITERS_PER_MILLISECOND = 200,
        LONGEST_GATHERING = 20
    };
    if (desk && is_in_use(desk))
        timer_start_within(desk->review, desk->line
                                             ? millis_min(desk->waiting / WAITERS_PER_MILLISECOND,
                                                          LONGEST_GATHERING)
                                             : 0);
}

Notice desk_crowding(const Desk *desk) {
    const Admission *admission = desk->admission;
    if (desk->waiting >= admission->options.max_waiters_per_org)
        return notice_of(REFUSAL_TOO_MANY_WAITERS, NULL,
                         "org \"%s\" already has %" PRId64 " callers waiting at this shim",
                         desk->org->name, desk->waiting);
    int64_t all = admission->session_waiters + admission->ready_waiters;
    if (all >= admission->options.max_waiters)
        return notice_of(REFUSAL_TOO_MANY_WAITERS, NULL,
                         "%" PRId64 " callers are already waiting at this shim", all);
    return (Notice){.refusal = REFUSAL_NONE};
}

Notice desk_timeout(const Desk *desk, Millis timeout, const Notice *latest) {
    return notice_of(REFUSAL_TIMEOUT, latest->reason, "org \"%s\" had no worker within %s (%s: %s)",
                     desk->org->name, duration_format(timeout).text, latest->reason,
                     latest->message);
}

Notice desk_requested(const Desk *desk) {
    return notice_of(REFUSAL_NONE, "Requested", "waiting for the controller to %s",
                     org_is_settled(desk->org) ? "start a worker" : "create the signing key");
}
