/* The plugin renews for itself. With `hold`, the shim would take a broken port-forward for a
 * vanished client, and retire the worker under a running command. Any replica can renew or release,
 * so a broken link only means a new link. */
#include "plugin/session.h"

#include "model/meta.h"
#include "plugin/wait.h"

#include <string.h>

/* Also how soon a lost worker is noticed. */
#define LONGEST_RENEWAL_INTERVAL (5 * SECOND)
#define RETRY_PAUSE ((Millis)250)
#define CALL_TIMEOUT (10 * SECOND)
#define RELEASE_TIMEOUT (30 * SECOND) /* a reset hook may come first */
#define RELEASE_PATIENCE MINUTE

/* A grant that is on its way when the client leaves would be nobody's until its lease ended. */
#define LAST_CHANCE (2 * SECOND)

static Millis time_left(const Session *session) {
    return field_instant(session->grant, "leaseExpiresAt") - clock_wall();
}

static void schedule_renewal(Session *session) {
    Millis interval = millis_min(time_left(session) / 3, LONGEST_RENEWAL_INTERVAL);
    session->renew_at = clock_steady() + millis_max(interval, RETRY_PAUSE);
}

static bool grant_may_be_near(const Errand *errand) {
    return !errand->status.reason[0] || text_equal(errand->status.reason, "Activating");
}

static void follow(Errand *errand, Millis started, bool quiet) {
    Progress shown = {0};
    Millis leave_at = NEVER;
    while (!errand->done && clock_steady() < leave_at) {
        wait_briefly();
        if (signal_noted() && leave_at == NEVER)
            leave_at = clock_steady() + (grant_may_be_near(errand) ? LAST_CHANCE : 0);
        const Progress *status = &errand->status;
        if (!quiet && status->reason[0] && (progress_is_live() || !progress_equal(status, &shown)))
            progress_show("%5.1fs  %s: %s", (double)(clock_steady() - started) / SECOND,
                          status->reason, status->message);
        shown = *status;
    }
    progress_clear();
}

static bool is_grant(Json *answer) {
    return text_is_name(text_or(JSON_STRING(answer, "id"), ""), 253) &&
           text_is_name(text_or(JSON_STRING(answer, "worker"), ""), 253) &&
           strchr(text_or(JSON_STRING(answer, "address"), ""), ':') && JSON_STRING(answer, "token");
}

Session *session_acquire(Link *link, Json *wishes, Millis timeout, bool quiet, Error *error) {
    const char *org = *link->scope->orgs;
    Millis started = clock_steady(), left = timeout;
    for (;;) {
        json_set(wishes, "timeout", json_string(duration_format(left).text));
        AUTO(errand_free)
        Errand *errand =
            errand_start(link, &(ErrandOptions){"POST", link->scope->namespace, org, "sessions",
                                                wishes, left + CALL_TIMEOUT, true});
        follow(errand, started, quiet);
        if (is_grant(errand->answer)) {
            Session *session =
                NEW(Session, .link = link, .org = org, .grant = TAKE(errand->answer));
            schedule_renewal(session);
            return session;
        }
        TEXT_SET(error->message,
                 errand->answer ? "the answer is not a session" : errand_failure(errand).text);
        if (signal_noted() || !errand_may_work_later(errand))
            return NULL;
        if (!quiet)
            progress_show("%s; trying again", error->message);
        left = timeout - (clock_steady() - started) - SECOND;
        if (left <= 0 || !wait_unless_signalled(SECOND))
            return NULL;
    }
}

static Errand *session_call(const Session *session, const char *method, const char *suffix,
                            Millis timeout) {
    const ShortText path = short_text("sessions/%s%s", JSON_STRING(session->grant, "id"), suffix);
    return errand_start(session->link,
                        &(ErrandOptions){.method = method,
                                         .namespace = session->link->scope->namespace,
                                         .org = session->org,
                                         .path = path.text,
                                         .timeout = timeout});
}

static bool says_it_is_over(const Errand *errand) {
    RefusalCode refusal = errand->problem.code;
    return refusal == REFUSAL_WORKER_LOST || refusal == REFUSAL_SESSION_NOT_FOUND ||
           refusal == REFUSAL_ORG_NOT_FOUND;
}

static bool take_renewal(Session *session, const Errand *renewal) {
    static const char *const FIELDS[] = {"token", "leaseExpiresAt"};
    bool renewed = JSON_STRING(renewal->answer, "token");
    session->lost = says_it_is_over(renewal);
    if (session->lost)
        print_message(STYLE_ERROR, "error: the session is lost: %s", errand_failure(renewal).text);
    else if (!renewed && !session->struggling && !signal_noted())
        print_message(STYLE_WARNING,
                      "warning: cannot renew the lease, which has %s left; still trying: %s",
                      rough_duration(time_left(session)).text, errand_failure(renewal).text);
    else if (renewed && session->struggling)
        print_message(STYLE_PLAIN, "The lease is renewed.");
    session->struggling = !renewed;
    session->renew_at = clock_steady() + RETRY_PAUSE;
    if (!renewed)
        return false;
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++)
        json_set(session->grant, FIELDS[i], json_object_get(JSON_AT(renewal->answer, FIELDS[i])));
    schedule_renewal(session);
    return true;
}

bool session_tend(Session *session) {
    if (!session->renewal && !session->lost && clock_steady() >= session->renew_at)
        session->renewal =
            session_call(session, "POST", "/renew",
                         millis_min(CALL_TIMEOUT, millis_max(time_left(session) / 2, 2 * SECOND)));
    if (!session->renewal || !session->renewal->done)
        return false;
    AUTO(errand_free) Errand *renewal = TAKE(session->renewal);
    return take_renewal(session, renewal);
}

/* An impatient Ctrl-C must not cost the release, so only one that follows the warning counts. */
static void release(const Session *session, bool discard) {
    Millis until = clock_steady() + RELEASE_PATIENCE;
    for (bool first = true;; first = false) {
        signals_forget();
        AUTO(errand_free)
        Errand *errand =
            session_call(session, "DELETE", discard ? "?discard=true" : "", RELEASE_TIMEOUT);
        while (!errand->done && (first || !signal_noted()))
            wait_briefly();
        if (errand->answer || says_it_is_over(errand))
            return;
        if (first) {
            signals_forget();
            print_message(STYLE_WARNING,
                          "warning: cannot release the session; still trying (Ctrl-C stops): %s",
                          errand_failure(errand).text);
        }
        if (errand->problem.code == REFUSAL_FORBIDDEN || clock_steady() >= until ||
            !wait_unless_signalled(RETRY_PAUSE))
            break;
    }
    print_message(STYLE_WARNING,
                  "warning: %s was not released, and is retired when its lease ends, in %s",
                  JSON_STRING(session->grant, "worker"), rough_duration(time_left(session)).text);
}

void session_end(Session *session, bool discard) {
    errand_free(session->renewal);
    if (!session->lost)
        release(session, discard);
    json_free(session->grant);
    free(session);
}
