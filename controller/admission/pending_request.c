#include "admission/pending_request.h"

#include "model/org_index.h"

/* So that a request outlives its waiter, even if the controller's clock is a little ahead. */
#define DEADLINE_MARGIN (5 * SECOND)

#define PAUSE_AFTER_TROUBLE ((Millis)400)

static void leave_desk(PendingRequest *pending) {
    if (pending->queue)
        DL_DELETE(pending->queue->pending_requests, pending);
    pending->queue = NULL;
}

void pending_request_forget(PendingRequest *pending) {
    leave_desk(pending);
    HASH_DEL(pending->admission->pending_requests, pending);
    kube_call_cancel(pending->create);
    free(pending->namespace);
    free(pending);
}

/* Should the delete be lost, the request's deadline ends it. */
void pending_request_drop(PendingRequest *pending) {
    leave_desk(pending);
    if (pending->create && kube_call_is_queued(pending->create)) {
        pending_request_forget(pending);
        return;
    }
    if (pending->create)
        return; /* the delete could overtake it */
    kube_call(fleet_kube(pending->admission->fleet), &(KubeRequest){.verb = KUBE_DELETE,
                                                                    .resource = &KUBE_REQUESTS,
                                                                    .namespace = pending->namespace,
                                                                    .name = pending->name.text,
                                                                    .flow = pending->namespace});
    pending_request_forget(pending);
}

static void on_created(const KubeReply *reply, void *context) {
    PendingRequest *pending = context;
    OrgQueue *queue = pending->queue;
    pending->create = NULL;
    org_queue_wake(queue);
    if (queue && reply->outcome == KUBE_OK) {
        fleet_offer(pending->admission->fleet, &KUBE_REQUESTS, reply->object);
    } else if (queue && (reply->outcome == KUBE_REFUSED || reply->outcome == KUBE_NOT_FOUND)) {
        pending->answer = refusal_new(REFUSAL_UNAVAILABLE, NULL,
                                      "a worker could not be requested: %s", reply->message);
    } else {
        if (queue)
            queue->no_tickets_before = clock_steady() + PAUSE_AFTER_TROUBLE;
        pending_request_drop(pending);
    }
}

PendingRequest *pending_request_open(OrgQueue *queue, Profile profile, Millis deadline) {
    const Org *org = queue->org;
    const WorkerRequest request = {.name = request_name_for_session(),
                                   .purpose = PURPOSE_SESSION,
                                   .version = org->version,
                                   .profile = profile,
                                   .deadline = deadline + DEADLINE_MARGIN};
    PendingRequest *pending = NEW(PendingRequest, .name = request.name, .version = org->version,
                                  .profile = profile, .admission = queue->admission, .queue = queue,
                                  .namespace = text_copy(org->pool->namespace));
    DL_APPEND(queue->pending_requests, pending);
    HASH_ADD_STR(queue->admission->pending_requests, name.text, pending);
    pending->create = fleet_request(queue->admission->fleet, org, &request, on_created, pending);
    return pending;
}

PendingRequest *pending_request_find(const OrgQueue *queue, const RequestName *name) {
    PendingRequest *pending;
    HASH_FIND_STR(queue->admission->pending_requests, name->text, pending);
    return pending && pending->queue == queue ? pending : NULL;
}

bool pending_request_has_lapsed(const PendingRequest *pending) {
    return !pending->create && !org_find_request(pending->queue->org, &pending->name);
}

void pending_request_note_answer(Admission *admission, const WorkerRequest *request) {
    PendingRequest *pending;
    HASH_FIND_STR(admission->pending_requests, request->name.text, pending);
    if (pending)
        pending->answer = refusal_at(request->status.code, request->status.progress);
}

void pending_requests_cancel_all(Admission *admission) {
    while (admission->pending_requests)
        pending_request_forget(admission->pending_requests);
}
