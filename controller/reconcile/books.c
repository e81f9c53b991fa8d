#include "reconcile/books.h"

OrgBook *org_book(Org *org) {
    if (!org->attachment)
        org->attachment = NEW(OrgBook, .billed_to = clock_steady());
    return org->attachment;
}

PoolBook *pool_book(Pool *pool) {
    if (!pool->attachment)
        pool->attachment = NEW(PoolBook, 0);
    return pool->attachment;
}

void org_book_close(Org *org) {
    for (int turn = 0; org->attachment && turn < TURNS; turn++)
        org_book_queue(org, (Turn)turn, false);
    free(TAKE(org->attachment));
}

void pool_book_close(Pool *pool) {
    AUTO(free) PoolBook *book = TAKE(pool->attachment);
    if (book)
        free(book->rejection);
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
