/* A check needs two rulings: who the token stands for, and whether they have the permission. It is
 * judged afresh from those whenever something changes, and waits on the first that is missing. */
#include "auth/authorizer.h"

#include "auth/ruling.h"
#include "base/crypto.h"
#include "telemetry/metrics.h"

#include <ctype.h>
#include <string.h>

enum {
    VERDICT_LIFETIME = 10 * SECOND,
    REFRESH_AFTER = 7 * SECOND,
    OUTAGE_GRACE = 30 * SECOND,
    RETRY_PAUSE = SECOND / 4,
    RECHECK_INTERVAL = SECOND / 2,
    MAX_WAIT = 20 * SECOND,
    MAX_SILENCE = 5 * SECOND,
    MAX_NAME = 253
};

struct Authorizer {
    Rulings *rulings;
};

struct AuthCheck {
    Rulings *rulings;
    AuthQuestion question; /* owns its strings once it waits */
    Hex256 token_hash;
    Millis arrived_at;
    AuthDone *done;
    void *context;
    Timer *recheck;
    Ruling *awaited;
    AuthCheck **list; /* the awaited ruling's waiters, or those that are being woken */
    AuthCheck *prev, *next;
};

/* Either a ruling to wait for, or the verdict. */
typedef struct Judgement {
    Ruling *awaited;
    AuthVerdict verdict;
    const Principal *principal;
} Judgement;

static Metric throttled = {.name = "hotpool_auth_throttled_total",
                           .help = "Callers refused without a review, after too many denials.",
                           .type = METRIC_COUNTER};

static bool is_readiness(Permission permission) {
    return permission == PERMISSION_READY_GET || permission == PERMISSION_READY_CREATE;
}

static bool ruling_stands(const Ruling *ruling, const AuthCheck *check, Millis now) {
    Millis age = now - ruling->asked_at;
    if (age < VERDICT_LIFETIME || ruling->answered_at >= check->arrived_at)
        return true;
    return ruling->state == RULING_ALLOWED && is_readiness(check->question.permission) &&
           age < VERDICT_LIFETIME + OUTAGE_GRACE && rulings_out_of_reach(check->rulings);
}

static bool needs_review(const Ruling *ruling, const AuthCheck *check, Millis now) {
    if (ruling->review || now - ruling->failed_at < RETRY_PAUSE)
        return false;
    return ruling->state == RULING_ALLOWED ? now - ruling->asked_at >= REFRESH_AFTER
                                           : !ruling_stands(ruling, check, now);
}

/* Whose credit pays for a review. Expired tokens, tokens for other audiences and noise are what
 * floods are usually made of, so they cannot use up the credit of a new caller who looks right. */
static const char *source_of(const AuthCheck *check, const Principal *principal) {
    if (principal)
        return principal->name;
    return token_is_plausible(check->question.token) ? "(plausible strangers)" : "(strangers)";
}

/* The review is of the permission if a principal is given, and otherwise of the token. Returns the
 * ruling, which is NULL if there was none and the review is refused. */
static Ruling *request_review(const AuthCheck *check, Ruling *ruling, const char *key,
                              const Principal *principal) {
    const char *source = source_of(check, ruling && !principal ? ruling->principal : principal);
    if ((!ruling || ruling->state != RULING_ALLOWED) && rulings_refuse(check->rulings, source)) {
        metric_add(&throttled, NULL, 1);
        return ruling;
    }
    if (!ruling)
        ruling = ruling_add(check->rulings, principal ? REVIEW_ACCESS : REVIEW_TOKEN, key);
    ruling_review(check->rulings, ruling, source,
                  principal ? access_review_new(principal, &check->question)
                            : token_review_new(check->question.token));
    return ruling;
}

static bool is_printable(const char *token) {
    while (isgraph((unsigned char)*token))
        token++;
    return !*token;
}

static Judgement consult(const AuthCheck *check, const char *key, const Principal *principal) {
    Millis now = clock_steady();
    Ruling *ruling = ruling_find(check->rulings, key);
    if (!ruling && !principal && !is_printable(check->question.token))
        return (Judgement){.verdict = AUTH_UNAUTHENTICATED};
    if (!ruling || needs_review(ruling, check, now))
        ruling = request_review(check, ruling, key, principal);

    if (!ruling || !ruling_stands(ruling, check, now))
        return (Judgement){.awaited = ruling && ruling->review ? ruling : NULL,
                           .verdict = AUTH_UNAVAILABLE};
    if (ruling->state == RULING_DENIED)
        return (Judgement){.verdict = principal ? AUTH_FORBIDDEN : AUTH_UNAUTHENTICATED};
    return (Judgement){.verdict = AUTH_ALLOWED,
                       .principal = principal ? principal : ruling->principal};
}

static Judgement judge(const AuthCheck *check) {
    const AuthQuestion *question = &check->question;
    Judgement identity =
        question->principal ? (Judgement){.verdict = AUTH_ALLOWED, .principal = question->principal}
                            : consult(check, check->token_hash.text, NULL);
    if (identity.verdict != AUTH_ALLOWED)
        return identity;
    /* No org has such a name; and to the API server, an empty one would mean all of them. */
    if (!text_is_name(question->namespace, MAX_NAME) || !text_is_name(question->org, MAX_NAME))
        return (Judgement){.verdict = AUTH_FORBIDDEN};

    /* By the principal, so that a change of its groups is a new question. */
    char key[sizeof identity.principal->fingerprint + 2 * MAX_NAME + 2];
    char *end = stpcpy(key, identity.principal->fingerprint);
    *end++ = (char)('A' + question->permission);
    stpcpy(stpcpy(stpcpy(end, question->namespace), "/"), question->org);
    return consult(check, key, identity.principal);
}

static void stop_waiting(AuthCheck *check) {
    if (check->list)
        DL_DELETE(*check->list, check);
    if (check->awaited && !check->awaited->waiters)
        ruling_withdraw(check->awaited);
    check->list = NULL;
    check->awaited = NULL;
}

static void wait_for(AuthCheck *check, Ruling *ruling) {
    if (check->awaited == ruling)
        return;
    stop_waiting(check);
    check->awaited = ruling;
    check->list = &ruling->waiters;
    DL_APPEND(ruling->waiters, check);
}

static void finish(AuthCheck *check, const Judgement *judgement) {
    AuthDone *done = check->done;
    void *context = check->context;
    auth_check_cancel(check);
    done(judgement->verdict, judgement->principal, context);
}

static void on_recheck(void *context) {
    AuthCheck *check = context;
    Judgement judgement = judge(check);
    if (!judgement.awaited || ruling_hopeless(judgement.awaited) ||
        rulings_silence(check->rulings) >= MAX_SILENCE ||
        clock_steady() - check->arrived_at >= MAX_WAIT) {
        finish(check, &judgement);
        return;
    }
    wait_for(check, judgement.awaited);
    timer_start(check->recheck, RECHECK_INTERVAL);
}

static void on_reviewed(Ruling *ruling) {
    AuthCheck *woken = TAKE(ruling->waiters), *check;
    DL_FOREACH(woken, check) {
        check->awaited = NULL;
        check->list = &woken;
    }
    while ((check = woken)) {
        stop_waiting(check);
        Judgement judgement = judge(check);
        if (judgement.awaited)
            wait_for(check, judgement.awaited);
        else
            finish(check, &judgement);
    }
}

Authorizer *authorizer_new(KubeClient *client) {
    return NEW(Authorizer, .rulings = rulings_new(client, on_reviewed));
}

void authorizer_free(Authorizer *authorizer) {
    if (!authorizer)
        return;
    rulings_free(authorizer->rulings);
    free(authorizer);
}

AuthCheck *authorizer_check(Authorizer *authorizer, const AuthQuestion *question, AuthDone *done,
                            void *context) {
    if (!question->principal && !text_or(question->token, NULL)) {
        done(AUTH_UNAUTHENTICATED, NULL, context);
        return NULL;
    }
    const AuthCheck asked = {.rulings = authorizer->rulings,
                             .question = *question,
                             .token_hash = sha256_hex(text_or(question->token, "")),
                             .arrived_at = clock_steady(),
                             .done = done,
                             .context = context};
    Judgement judgement = judge(&asked);
    if (!judgement.awaited) {
        done(judgement.verdict, judgement.principal, context);
        return NULL;
    }

    AuthCheck *check = memory_copy(&asked, sizeof asked);
    check->question.token = text_copy(question->token);
    check->question.namespace = text_copy(question->namespace);
    check->question.org = text_copy(question->org);
    check->recheck = timer_new(on_recheck, check);
    timer_start(check->recheck, RECHECK_INTERVAL);
    wait_for(check, judgement.awaited);
    return check;
}

void auth_check_cancel(AuthCheck *check) {
    if (!check)
        return;
    stop_waiting(check);
    timer_free(check->recheck);
    free((char *)check->question.token);
    free((char *)check->question.namespace);
    free((char *)check->question.org);
    free(check);
}
