#include "admission/ticket.h"

#include "model/roster.h"

/* So that a request outlives its waiter, even if the controller's clock is a little ahead. */
#define DEADLINE_MARGIN (5 * SECOND)

#define PAUSE_AFTER_TROUBLE ((Millis)400)

static void leave_desk(Ticket *ticket) {
    if (ticket->desk)
        DL_DELETE(ticket->desk->tickets, ticket);
    ticket->desk = NULL;
}

void ticket_forget(Ticket *ticket) {
    leave_desk(ticket);
    HASH_DEL(ticket->admission->tickets, ticket);
    kube_call_cancel(ticket->create);
    free(ticket->namespace);
    free(ticket);
}

/* Should the delete be lost, the request's deadline ends it. */
void ticket_drop(Ticket *ticket) {
    leave_desk(ticket);
    if (ticket->create && kube_call_is_queued(ticket->create)) {
        ticket_forget(ticket);
        return;
    }
    if (ticket->create)
        return; /* the delete could overtake it */
    kube_call(fleet_kube(ticket->admission->fleet), &(KubeRequest){.verb = KUBE_DELETE,
                                                                   .resource = &KUBE_REQUESTS,
                                                                   .namespace = ticket->namespace,
                                                                   .name = ticket->name.text,
                                                                   .flow = ticket->namespace});
    ticket_forget(ticket);
}

static void on_created(const KubeReply *reply, void *context) {
    Ticket *ticket = context;
    Desk *desk = ticket->desk;
    ticket->create = NULL;
    desk_wake(desk);
    if (desk && reply->outcome == KUBE_OK) {
        fleet_offer(ticket->admission->fleet, &KUBE_REQUESTS, reply->object);
    } else if (desk && (reply->outcome == KUBE_REFUSED || reply->outcome == KUBE_NOT_FOUND)) {
        ticket->answer = notice_of(REFUSAL_UNAVAILABLE, NULL, "a worker could not be requested: %s",
                                   reply->message);
    } else {
        if (desk)
            desk->no_tickets_before = clock_steady() + PAUSE_AFTER_TROUBLE;
        ticket_drop(ticket);
    }
}

Ticket *ticket_open(Desk *desk, Profile profile, Millis deadline) {
    const Org *org = desk->org;
    const Request request = {.name = request_name_for_session(),
                             .purpose = PURPOSE_SESSION,
                             .version = org->version,
                             .profile = profile,
                             .deadline = deadline + DEADLINE_MARGIN};
    Ticket *ticket = NEW(Ticket, .name = request.name, .version = org->version, .profile = profile,
                         .admission = desk->admission, .desk = desk,
                         .namespace = text_copy(org->pool->namespace));
    DL_APPEND(desk->tickets, ticket);
    HASH_ADD_STR(desk->admission->tickets, name.text, ticket);
    ticket->create = fleet_request(desk->admission->fleet, org, &request, on_created, ticket);
    return ticket;
}

Ticket *ticket_find(const Desk *desk, const RequestName *name) {
    Ticket *ticket;
    HASH_FIND_STR(desk->admission->tickets, name->text, ticket);
    return ticket && ticket->desk == desk ? ticket : NULL;
}

bool ticket_has_lapsed(const Ticket *ticket) {
    return !ticket->create && !roster_request(ticket->desk->org, &ticket->name);
}

void ticket_note_answer(Admission *admission, const Request *request) {
    Ticket *ticket;
    HASH_FIND_STR(admission->tickets, request->name.text, ticket);
    if (ticket)
        ticket->answer = request->answer;
}

void tickets_cancel_all(Admission *admission) {
    while (admission->tickets)
        ticket_forget(admission->tickets);
}
