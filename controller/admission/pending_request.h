/* A WorkerRequest that this replica has made for a session. A ticket belongs to its desk rather
 * than to one waiter, so that whichever worker comes first goes to whoever has waited longest. */
#pragma once

#include "admission/org_queue.h"

typedef struct PendingRequest {
    RequestName name;
    Version version;
    Profile profile;
    Refusal answer; /* the controller's latest, kept after the request has gone */
    bool claiming;  /* its worker is being claimed */

    Admission *admission;
    OrgQueue *queue; /* NULL once it is dropped */
    char *namespace;
    KubeCall *create;
    struct PendingRequest *prev, *next;
    UT_hash_handle hh;

    /* For the dispatcher, within one review. */
    Worker *worker;
    bool wanted;
    struct PendingRequest *prev_in_rank, *next_in_rank;
} PendingRequest;

/* `deadline` is on the wall clock. */
PendingRequest *pending_request_open(OrgQueue *queue, Profile profile, Millis deadline);

/* NULL unless the desk has a ticket of this name. */
PendingRequest *pending_request_find(const OrgQueue *queue, const RequestName *name);

/* Whether its request has come and gone. */
bool pending_request_has_lapsed(const PendingRequest *pending);

/* Withdraws its request, and frees it. */
void pending_request_drop(PendingRequest *pending);

/* Frees a ticket whose request the controller will delete. */
void pending_request_forget(PendingRequest *pending);

void pending_request_note_answer(Admission *admission, const WorkerRequest *request);
void pending_requests_cancel_all(Admission *admission);
