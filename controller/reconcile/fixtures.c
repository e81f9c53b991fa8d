/* A placeholder that outranked the workers would preempt them, sessions and all. Only the API
 * server knows what a priority class is worth, so each run of creates begins with a dry run. */
#include "reconcile/fixtures.h"

#include "base/log.h"
#include "reconcile/chore.h"

#include <inttypes.h>

static bool note_trouble(Pool *pool, FixtureKind kind, const char *reason, const char *message) {
    FixtureBook *book = &pool_book(pool)->fixtures[kind];
    if (!text_equal(book->trouble, message))
        LOG_WARN("write failed; will retry", "namespace", pool->namespace, "pool", pool->name,
                 "action", kind == FIXTURE_BUDGET ? "protectSessions" : "headroom", "error",
                 message);
    book->reason = reason;
    text_replace(&book->trouble, message);
    return false;
}

static bool on_rehearsed(Term *term, Subject subject, int64_t generation, const KubeReply *reply) {
    (void)term;
    PoolBook *book = pool_book(subject.pool);
    if (reply->outcome != KUBE_OK)
        return note_trouble(subject.pool, FIXTURE_PLACEHOLDER, "CreateFailed", reply->message);
    int64_t priority = JSON_INT(reply->object, "spec", "priority");
    if (priority < book->worker_priority) {
        book->fixtures[FIXTURE_PLACEHOLDER].rehearsed_generation = generation;
        return true;
    }
    AUTO(free)
    char *message =
        text_format("headroom.priorityClassName \"%s\" has the value %" PRId64
                    ", which must be below the workers' priority of %" PRId64,
                    text_or(JSON_STRING(reply->object, "spec", "priorityClassName"), ""), priority,
                    book->worker_priority);
    return note_trouble(subject.pool, FIXTURE_PLACEHOLDER, "PriorityTooHigh", message);
}

static bool on_written(Term *term, Pool *pool, FixtureKind kind, const KubeReply *reply) {
    FixtureBook *book = &pool_book(pool)->fixtures[kind];
    if (book->deleting.text[0]) {
        if (reply->outcome != KUBE_OK && reply->outcome != KUBE_NOT_FOUND &&
            reply->outcome != KUBE_CONFLICT)
            return note_trouble(pool, kind, "DeleteFailed", reply->message);
        for (Fixture *fixture = inventory_of(term->inventory, pool, kind); fixture;
             fixture = fixture->next)
            fixture->vitals.terminating |= text_equal(fixture->uid.text, book->deleting.text);
    } else if (reply->outcome == KUBE_OK) {
        inventory_offer(term->inventory, kind, reply->object);
    } else {
        return note_trouble(pool, kind, "CreateFailed", reply->message);
    }
    free(TAKE(book->trouble));
    return true;
}

static bool on_budget_written(Term *term, Subject subject, int64_t generation,
                              const KubeReply *reply) {
    (void)generation;
    return on_written(term, subject.pool, FIXTURE_BUDGET, reply);
}

static bool on_placeholder_written(Term *term, Subject subject, int64_t generation,
                                   const KubeReply *reply) {
    (void)generation;
    return on_written(term, subject.pool, FIXTURE_PLACEHOLDER, reply);
}

static const struct {
    ChoreKind chore;
    ChoreDone *written;
} KINDS[FIXTURE_KINDS] = {
    [FIXTURE_BUDGET] = {CHORE_BUDGET, on_budget_written},
    [FIXTURE_PLACEHOLDER] = {CHORE_HEADROOM, on_placeholder_written},
};

static void delete_fixture(Term *term, Pool *pool, const Fixture *fixture) {
    pool_book(pool)->fixtures[fixture->kind].deleting = fixture->uid;
    AUTO(json_free) Json *options = deletion_encode(&fixture->uid);
    chore_start(term, (Subject){pool, NULL}, KINDS[fixture->kind].chore,
                (KubeRequest){.verb = KUBE_DELETE,
                              .resource = inventory_resource(fixture->kind),
                              .name = fixture->name,
                              .body = options},
                KINDS[fixture->kind].written);
}

static void create_fixture(Term *term, Pool *pool, FixtureKind kind, int64_t slot) {
    FixtureBook *book = &pool_book(pool)->fixtures[kind];
    bool rehearsal =
        kind == FIXTURE_PLACEHOLDER && book->rehearsed_generation != pool->meta.generation;
    /* The template's check tells the workers' priority, and has the pool reviewed again. */
    if (rehearsal && pool_book(pool)->checked_generation != pool->meta.generation)
        return;
    book->deleting = (Uid){""};
    AUTO(json_free) Json *object = fixture_build(pool, kind, slot);
    chore_start(term, (Subject){pool, NULL}, KINDS[kind].chore,
                (KubeRequest){.verb = KUBE_CREATE,
                              .resource = inventory_resource(kind),
                              .query = rehearsal ? "dryRun=All" : NULL,
                              .body = object},
                rehearsal ? on_rehearsed : KINDS[kind].written);
}

Upkeep fixtures_survey(const Term *term, const Pool *pool, FixtureKind kind) {
    return upkeep_plan(pool, kind, inventory_of(term->inventory, pool, kind), clock_wall());
}

void fixtures_reconcile(Term *term, Pool *pool, FixtureKind kind) {
    if (!inventory_synced(term->inventory, kind))
        return;
    FixtureBook *book = &pool_book(pool)->fixtures[kind];
    const Upkeep upkeep = fixtures_survey(term, pool, kind);
    if (upkeep.review_at != NEVER)
        term_review_pool(term, pool, upkeep.review_at - clock_wall());
    if (!upkeep.unwanted && upkeep.vacant < 0) {
        book->rehearsed_generation = 0;
        free(TAKE(book->trouble));
    } else if (chore_is_free(term, (Subject){pool, NULL}, KINDS[kind].chore)) {
        if (upkeep.unwanted)
            delete_fixture(term, pool, upkeep.unwanted);
        else
            create_fixture(term, pool, kind, upkeep.vacant);
    }
}

Notice fixtures_notice(const Term *term, Pool *pool, FixtureKind kind, const Upkeep *upkeep) {
    const FixtureBook *book = &pool_book(pool)->fixtures[kind];
    const Fixture *unready = upkeep->unready;
    if (!inventory_synced(term->inventory, kind))
        return notice_of(REFUSAL_NONE, "NotListed", "the controller has not listed %s yet",
                         inventory_resource(kind)->plural);
    if (book->trouble && upkeep->ready < upkeep->wanted)
        return notice_of(REFUSAL_NONE, book->reason, "%s", book->trouble);
    if (kind == FIXTURE_BUDGET)
        return upkeep->ready
                   ? notice_of(REFUSAL_NONE, "BudgetInPlace", "evictions wait for sessions to end")
                   : notice_of(REFUSAL_NONE, "NoBudget", "there is no PodDisruptionBudget yet");
    if (unready && unready->vitals.reason)
        return notice_of(REFUSAL_NONE, unready->vitals.reason, "placeholder %s: %s", unready->name,
                         text_or(unready->vitals.message, unready->vitals.reason));
    return notice_of(REFUSAL_NONE, upkeep->ready < upkeep->wanted ? "Starting" : "Ready",
                     "%" PRId64 " of %" PRId64 " placeholders are running", upkeep->ready,
                     upkeep->wanted);
}
