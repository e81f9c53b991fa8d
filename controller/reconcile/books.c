#include "reconcile/books.h"

OrgBook *org_book(Org *org) {
    if (!org->attachment)
        org->attachment = NEW(OrgBook, .billed_to = clock_steady());
    return org->attachment;
}

PoolBook *pool_book(Pool *pool) {
    if (!pool->attachment)
        /* Prewarm sits out its first turn, in which a new leader learns who is waiting. */
        pool->attachment = NEW(PoolBook, .last_turn[TURN_PREWARM] = clock_steady());
    return pool->attachment;
}

void org_book_close(Org *org) {
    for (int turn = 0; org->attachment && turn < TURNS; turn++)
        org_book_queue(org, (Turn)turn, false);
    if (org->attachment)
        org_book_defer(org, 0);
    free(TAKE(org->attachment));
}

void pool_book_close(Pool *pool) {
    AUTO(free) PoolBook *book = TAKE(pool->attachment);
    if (!book)
        return;
    free(book->rejection);
    for (int kind = 0; kind < FIXTURE_KINDS; kind++)
        free(book->fixtures[kind].trouble);
}

void pool_book_forget_checks(Pool *pool) {
    PoolBook *book = pool_book(pool);
    book->checked_generation = 0;
    book->fixtures[FIXTURE_PLACEHOLDER].rehearsed_generation = 0;
}

void org_book_defer(Org *org, int64_t requests) {
    pool_book(org->pool)->deferred += requests - org_book(org)->deferred;
    org_book(org)->deferred = requests;
}

void org_book_queue(Org *org, Turn turn, bool waiting) {
    Place *place = &org_book(org)->places[turn];
    if (waiting == (place->org != NULL))
        return;
    PoolBook *book = pool_book(org->pool);
    place->org = waiting ? org : NULL;
    if (waiting)
        DL_APPEND(book->lines[turn], place);
    else
        DL_DELETE(book->lines[turn], place);
}
