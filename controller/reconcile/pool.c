#include "reconcile/pool.h"

#include "base/log.h"
#include "model/pod.h"
#include "policy/caps.h"
#include "reconcile/chore.h"
#include "reconcile/fixtures.h"
#include "reconcile/org.h"
#include "reconcile/status.h"

/* Ten starts a second renew a thousand orgs' workers in under two minutes, and are a light load for
 * a scheduler and an image registry. */
#define PREWARM_INTERVAL ((Millis)100)

static Millis time_since(const PoolBook *book, Turn turn) {
    return book->last_turn[turn] ? clock_steady() - book->last_turn[turn] : NEVER;
}

Millis pool_turn_delay(Pool *pool, Turn turn) {
    const PoolBook *book = pool_book(pool);
    if (turn == TURN_REAP)
        return pool->spec.reap_interval - time_since(book, turn);
    if (caps_pool_room(pool) <= 0)
        return NEVER;
    if (turn == TURN_ROOM)
        return 0;
    bool spoken_for = book->lines[TURN_ROOM] || caps_pool_room(pool) <= book->deferred;
    return spoken_for ? NEVER : PREWARM_INTERVAL - time_since(book, turn);
}

void pool_take_turn(Pool *pool, Turn turn) {
    pool_book(pool)->last_turn[turn] = clock_steady();
}

/* Gives each waiting org one go, in order, for as long as there is something to give. An org that
 * wants more joins the back of the line. */
static void serve_line(Term *term, Pool *pool, Turn turn) {
    Place *const *line = &pool_book(pool)->lines[turn];
    const Place *last = *line ? (*line)->prev : NULL;
    for (bool more = last; more && *line && pool_turn_delay(pool, turn) <= 0;) {
        Org *org = (*line)->org;
        more = *line != last;
        org_book_queue(org, turn, false);
        reconcile_org(term, org);
    }
    if (*line)
        term_review_pool(term, pool, pool_turn_delay(pool, turn));
}

/* A full quota says nothing about the template. A refusal is checked again from time to time, since
 * its cause may lie elsewhere, such as in a ServiceAccount that is still to be created. */
static bool on_template_checked(Term *term, Subject subject, int64_t generation,
                                const KubeReply *reply) {
    if (reply->outcome == KUBE_UNSENT || reply->status == 0)
        return false;
    PoolBook *book = pool_book(subject.pool);
    bool sound = reply->outcome == KUBE_OK || reply->outcome == KUBE_CONFLICT ||
                 strstr(reply->message, "exceeded quota");
    if (!sound && !text_equal(book->rejection, reply->message))
        LOG_WARN("the API server rejects the pool's template", "namespace", subject.pool->namespace,
                 "pool", subject.pool->name, "error", reply->message);
    if (!text_equal(book->rejection, sound ? NULL : reply->message))
        ORGS_FOREACH(org, subject.pool)
            status_schedule(term, (Subject){subject.pool, org});
    text_replace(&book->rejection, sound ? NULL : reply->message);
    book->checked_generation = generation;
    book->worker_priority = reply->object ? JSON_INT(reply->object, "spec", "priority") : UNLIMITED;
    return sound;
}

static void check_template(Term *term, Pool *pool) {
    PoolBook *book = pool_book(pool);
    const Subject subject = {pool, NULL};
    bool edited = book->checked_generation != pool->meta.generation;
    if (pool->spec.problem || pool->meta.deleting || (!edited && !book->rejection))
        return;
    if (!chore_is_free(term, subject, CHORE_CHECK))
        return;
    AUTO(json_free) Json *pod = pod_build_sample(pool);
    chore_start(term, subject, CHORE_CHECK,
                (KubeRequest){.verb = KUBE_CREATE,
                              .resource = &KUBE_PODS,
                              .query = "dryRun=All&fieldValidation=Strict",
                              .body = pod},
                on_template_checked);
}

void reconcile_pool(Term *term, Pool *pool) {
    if (!lease_held(term->lease))
        return;
    const Subject subject = {pool, NULL};
    chore_finalizer(term, subject, pool_size(pool) == 0);
    check_template(term, pool);
    fixtures_reconcile(term, pool, FIXTURE_BUDGET);
    fixtures_reconcile(term, pool, FIXTURE_PLACEHOLDER);
    if (!pool->meta.deleting)
        issuer_publish_in(term->issuer, pool->namespace);
    for (int turn = 0; turn < TURNS; turn++)
        serve_line(term, pool, (Turn)turn);
    status_schedule(term, subject);
}
