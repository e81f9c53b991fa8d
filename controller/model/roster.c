#include "model/roster.h"

static void count(const Worker *worker, int64_t change) {
    Org *org = worker->org;
    WorkerState state = worker->standing.state;
    org->workers[state].count += change;
    org->pool->workers[state] += change;
    if (worker_is_leaving(worker)) {
        org->pool->leaving += change;
        org->leaving += state == WORKER_RETIRED ? 0 : change;
    }
}

/* Ties go by name, so that every process agrees on which workers are the newest. */
static int older_first(const Worker *a, const Worker *b) {
    if (a->standing.since != b->standing.since)
        return a->standing.since < b->standing.since ? -1 : 1;
    return strcmp(a->name, b->name);
}

static int newer_first(const Worker *a, const Worker *b) {
    return -older_first(a, b);
}

void roster_defer(Org *org, Worker *worker) {
    worker->org = org;
    worker->stray = true;
    DL_APPEND(org->strays, worker);
}

void roster_add(Org *org, Worker *worker) {
    if (!org->pool->exists || !text_equal(worker->pool_uid.text, org->pool->meta.uid.text)) {
        roster_defer(org, worker);
        return;
    }
    worker->org = org;
    worker->stray = false;
    Roster *roster = &org->workers[worker->standing.state];
    if (worker->standing.state == WORKER_HOT_IDLE)
        DL_INSERT_INORDER(roster->first, worker, newer_first);
    else
        DL_APPEND(roster->first, worker);
    count(worker, 1);
}

void roster_remove(Worker *worker) {
    Org *org = worker->org;
    if (worker->stray) {
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it cannot follow utlist
        DL_DELETE(org->strays, worker);
        return;
    }
    DL_DELETE(org->workers[worker->standing.state].first, worker);
    count(worker, -1);
}

void roster_refile(Org *org) {
    for (int state = 0; state < WORKER_STATES; state++)
        for (Worker *worker; (worker = org->workers[state].first);) {
            roster_remove(worker);
            roster_defer(org, worker);
        }

    /* In this order each parked worker goes to the front of its list, without a search. */
    Worker *unfiled = TAKE(org->strays), *worker, *next;
    DL_SORT(unfiled, older_first);
    DL_FOREACH_SAFE(unfiled, worker, next)
        roster_add(org, worker);
}

void roster_add_request(Org *org, Request *request) {
    request->org = org;
    HASH_ADD_STR(org->requests, name.text, request);
}

void roster_remove_request(Request *request) {
    HASH_DEL(request->org->requests, request);
}

Request *roster_request(const Org *org, const RequestName *name) {
    Request *request;
    HASH_FIND_STR(org->requests, name->text, request);
    return request;
}

int64_t roster_starting(const Org *org) {
    return org->workers[WORKER_IDLE].count + org->workers[WORKER_RESERVED].count +
           org->workers[WORKER_ACTIVATING].count;
}

int64_t roster_size(const Org *org) {
    int64_t size = 0;
    for (int state = 0; state < WORKER_STATES; state++)
        size += org->workers[state].count;
    return size;
}

void roster_note_activity(const Worker *worker, bool was_hot, Millis now) {
    const Standing *standing = &worker->standing;
    Org *org = worker->org;
    if (was_hot && standing->state != WORKER_HOT)
        org->active_at = now;
    else if (standing->epoch > 0 && standing->state != WORKER_RETIRED)
        org->active_at = millis_max(org->active_at, standing->since);
}
