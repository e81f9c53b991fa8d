/* A WorkerRequest that this replica has made for a session. A ticket belongs to its desk rather
 * than to one waiter, so that whichever worker comes first goes to whoever has waited longest. */
#pragma once

#include "admission/desk.h"

typedef struct Ticket {
    RequestName name;
    Version version;
    Profile profile;
    Notice answer; /* the controller's latest, kept after the request has gone */
    bool claiming; /* its worker is being claimed */

    Admission *admission;
    Desk *desk; /* NULL once it is dropped */
    char *namespace;
    KubeCall *create;
    struct Ticket *prev, *next;
    UT_hash_handle hh;

    /* For the dispatcher, within one review. */
    Worker *worker;
    bool wanted;
    struct Ticket *prev_in_rank, *next_in_rank;
} Ticket;

/* `deadline` is on the wall clock. */
Ticket *ticket_open(Desk *desk, Profile profile, Millis deadline);

/* NULL unless the desk has a ticket of this name. */
Ticket *ticket_find(const Desk *desk, const RequestName *name);

/* Whether its request has come and gone. */
bool ticket_has_lapsed(const Ticket *ticket);

/* Withdraws its request, and frees it. */
void ticket_drop(Ticket *ticket);

/* Frees a ticket whose request the controller will delete. */
void ticket_forget(Ticket *ticket);

void ticket_note_answer(Admission *admission, const Request *request);
void tickets_cancel_all(Admission *admission);
