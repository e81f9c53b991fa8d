/* Waiters are taken in order of arrival. Each claims a worker if one is free for its profile.
 * Otherwise it is paired with the most promising ticket that is left, or opens one, and shares that
 * ticket's news. The pairing is made afresh at each review, so good news goes to the front of the
 * line and refusals to its end. Tickets that nobody is paired with are withdrawn. */
#include "admission/dispatch.h"

#include "admission/claim.h"
#include "admission/pending_request.h"
#include "policy/caps.h"
#include "policy/match.h"

enum {
    MAX_PROFILES = 64, /* that one org's callers may wait for at once */
    MAX_UNDECIDED = 32 /* tickets; a flood thus asks no faster than the controller answers */
};

/* From the best prospect to the worst. */
typedef enum Rank {
    RANK_READY,
    RANK_BOOTING,
    RANK_UNDECIDED,
    RANK_FAILED,
    RANK_AT_CAP,
} Rank;

/* The tickets of one profile that are still to be paired. */
typedef struct ProfileRequests {
    Profile profile;
    PendingRequest *ranks[RANK_AT_CAP + 1];
    bool none_parked;
    bool has_undecided;
} ProfileRequests;

typedef struct Dispatch {
    OrgQueue *queue;
    Millis now;
    int64_t reuse_room;
    int undecided;
    size_t lane_count;
    ProfileRequests *lanes;
} Dispatch;

static ProfileRequests *lane_of(Dispatch *dispatch, Profile profile) {
    for (size_t i = 0; i < dispatch->lane_count; i++)
        if (profile_equal(dispatch->lanes[i].profile, profile))
            return &dispatch->lanes[i];
    if (dispatch->lane_count == MAX_PROFILES)
        return NULL;
    ProfileRequests *requests = &dispatch->lanes[dispatch->lane_count++];
    *requests = (ProfileRequests){.profile = profile};
    return requests;
}

static void find_tickets_workers(const OrgQueue *queue) {
    for (PendingRequest *pending = queue->pending_requests; pending; pending = pending->next) {
        pending->worker = NULL;
        pending->wanted = pending->claiming;
    }
    for (WorkerState state = 0; queue->pending_requests && worker_state_is_starting(state); state++)
        WORKERS_FOREACH(worker, queue->org, state) {
            PendingRequest *pending = pending_request_find(queue, &worker->lifecycle.request);
            if (pending)
                pending->worker = worker;
        }
}

static Rank rank_of(const PendingRequest *pending, Millis now) {
    RefusalCode refusal = pending->answer.code;
    if (refusal && !refusal_is_cap(refusal))
        return RANK_FAILED;
    if (pending->worker)
        return match_is_ready_to_take(pending->worker, now) ? RANK_READY : RANK_BOOTING;
    return refusal ? RANK_AT_CAP : RANK_UNDECIDED;
}

static void file_ticket(Dispatch *dispatch, PendingRequest *pending) {
    const Org *org = dispatch->queue->org;
    Rank rank = rank_of(pending, dispatch->now);
    if (pending->claiming || !text_equal(pending->version.text, org->version.text) ||
        (rank != RANK_FAILED && rank != RANK_READY && pending_request_has_lapsed(pending)))
        return;
    ProfileRequests *requests = lane_of(dispatch, pending->profile);
    if (!requests)
        return;
    /* The spawn delay runs from a ticket's opening, so a served waiter must take its own along. */
    if (rank == RANK_UNDECIDED && org->pool->spec.spawn_delay)
        DL_PREPEND2(requests->ranks[rank], pending, prev_in_rank, next_in_rank);
    else
        DL_APPEND2(requests->ranks[rank], pending, prev_in_rank, next_in_rank);
    requests->has_undecided |= rank == RANK_UNDECIDED;
    dispatch->undecided += rank == RANK_UNDECIDED;
}

static PendingRequest *take_ticket(ProfileRequests *requests, Rank rank) {
    PendingRequest *pending = requests->ranks[rank];
    if (pending) {
        DL_DELETE2(requests->ranks[rank], pending, prev_in_rank, next_in_rank);
        pending->wanted = rank != RANK_FAILED;
    }
    return pending;
}

static Worker *take_worker(Dispatch *dispatch, ProfileRequests *requests) {
    const PendingRequest *pending = take_ticket(requests, RANK_READY);
    if (pending)
        return pending->worker;
    if (requests->none_parked || dispatch->reuse_room <= 0)
        return NULL;
    Worker *worker = claim_choose(dispatch->queue, requests->profile, dispatch->now);
    requests->none_parked = !worker;
    dispatch->reuse_room -= worker != NULL;
    return worker;
}

/* Returns whether the waiter stays. */
static bool meet_cap(Waiter *waiter, const Refusal *cap) {
    if (!waiter->params.queue) {
        waiter_refuse(waiter, cap);
        return false;
    }
    const Progress queued = progress_new("Queued", "%s", cap->message);
    waiter->was_queued = true;
    waiter_inform(waiter, &queued);
    return true;
}

/* Room at a cap comes one place at a time, so those who were queued ask one at a time. */
static void ask(Dispatch *dispatch, ProfileRequests *requests, const Waiter *waiter) {
    OrgQueue *queue = dispatch->queue;
    if (dispatch->undecided >= MAX_UNDECIDED || (waiter->was_queued && requests->has_undecided) ||
        !org_has_version(queue->org) || clock_steady() < queue->no_tickets_before)
        return;
    pending_request_open(queue, requests->profile, waiter->deadline)->wanted = true;
    requests->has_undecided = true;
    dispatch->undecided++;
}

/* Returns whether the waiter still needs a place under the org's cap. One ticket at a cap speaks
 * for everyone behind it. */
static bool await_worker(Dispatch *dispatch, ProfileRequests *requests, Waiter *waiter) {
    PendingRequest *pending;
    if ((pending = take_ticket(requests, RANK_BOOTING))) {
        const Progress progress = worker_progress(pending->worker);
        waiter_inform(waiter, &progress);
        return false;
    }
    if ((pending = take_ticket(requests, RANK_UNDECIDED))) {
        const RequestStatus status = request_status_of(pending->answer);
        if (pending->answer.reason[0])
            waiter_inform(waiter, &status.progress);
    } else if ((pending = take_ticket(requests, RANK_FAILED))) {
        waiter_refuse(waiter, &pending->answer);
        return false;
    } else if ((pending = requests->ranks[RANK_AT_CAP])) {
        bool stays = meet_cap(waiter, &pending->answer);
        pending->wanted |= stays;
        return stays && pending->answer.code == REFUSAL_ORG_CAP_REACHED;
    } else {
        ask(dispatch, requests, waiter);
    }
    if (!waiter->status) {
        const Progress requested = org_queue_requested(dispatch->queue);
        waiter_inform(waiter, &requested);
    }
    return true;
}

static void serve(Dispatch *dispatch, Waiter *waiter) {
    const Org *org = dispatch->queue->org;
    if (org->spec.max_workers == 0) {
        const Refusal closed = caps_refusal(org, REFUSAL_ORG_CAP_REACHED);
        meet_cap(waiter, &closed);
        return;
    }
    ProfileRequests *requests = lane_of(dispatch, waiter->params.profile);
    if (!requests) {
        const Refusal refusal = refusal_new(
            REFUSAL_TOO_MANY_WAITERS, NULL,
            "org \"%s\" is already waiting for %d different profiles", org->name, MAX_PROFILES);
        waiter_refuse(waiter, &refusal);
        return;
    }
    Worker *worker = take_worker(dispatch, requests);
    if (worker)
        claim_start(waiter, worker);
    else if (await_worker(dispatch, requests, waiter))
        dispatch->reuse_room--; /* or a later waiter of another profile could overtake it */
}

static void withdraw_unwanted(OrgQueue *queue) {
    PendingRequest *pending, *next;
    DL_FOREACH_SAFE(queue->pending_requests, pending, next)
        if (!pending->wanted)
            (pending->answer.code == REFUSAL_START_FAILED || pending_request_has_lapsed(pending)
                 ? pending_request_forget
                 : pending_request_drop)(pending);
}

void dispatch_sessions(OrgQueue *queue) {
    const Org *org = queue->org;
    const Refusal obstacle = admission_obstacle(queue->admission, org);
    while (obstacle.code && queue->line)
        waiter_refuse(queue->line, &obstacle);

    ProfileRequests lanes[MAX_PROFILES];
    Dispatch dispatch = {
        .queue = queue, .now = clock_wall(), .reuse_room = caps_reuse_room(org), .lanes = lanes};
    if (org->spec.max_workers != UNLIMITED)
        dispatch.reuse_room -= claims_of_parked(queue);
    find_tickets_workers(queue);
    for (PendingRequest *pending = queue->pending_requests; pending; pending = pending->next)
        file_ticket(&dispatch, pending);

    Waiter *waiter, *next;
    DL_FOREACH_SAFE(queue->line, waiter, next)
        serve(&dispatch, waiter);
    withdraw_unwanted(queue);
}
