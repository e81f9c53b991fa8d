/* Waiters are taken in order of arrival. Each claims a worker if one is free for its profile.
 * Otherwise it is paired with the most promising ticket that is left, or opens one, and shares that
 * ticket's news. The pairing is made afresh at each review, so good news goes to the front of the
 * line and refusals to its end. Tickets that nobody is paired with are withdrawn. */
#include "admission/dispatch.h"

#include "admission/claim.h"
#include "admission/ticket.h"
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
typedef struct Lane {
    Profile profile;
    Ticket *ranks[RANK_AT_CAP + 1];
    bool none_parked;
    bool has_undecided;
} Lane;

typedef struct Dispatch {
    Desk *desk;
    Millis now;
    int64_t reuse_room;
    int undecided;
    size_t lane_count;
    Lane *lanes;
} Dispatch;

static Lane *lane_of(Dispatch *dispatch, Profile profile) {
    for (size_t i = 0; i < dispatch->lane_count; i++)
        if (profile_equal(dispatch->lanes[i].profile, profile))
            return &dispatch->lanes[i];
    if (dispatch->lane_count == MAX_PROFILES)
        return NULL;
    Lane *lane = &dispatch->lanes[dispatch->lane_count++];
    *lane = (Lane){.profile = profile};
    return lane;
}

static void find_tickets_workers(const Desk *desk) {
    for (Ticket *ticket = desk->tickets; ticket; ticket = ticket->next) {
        ticket->worker = NULL;
        ticket->wanted = ticket->claiming;
    }
    for (WorkerState state = 0; desk->tickets && worker_state_is_starting(state); state++)
        WORKERS_FOREACH(worker, desk->org, state) {
            Ticket *ticket = ticket_find(desk, &worker->standing.request);
            if (ticket)
                ticket->worker = worker;
        }
}

static Rank rank_of(const Ticket *ticket, Millis now) {
    Refusal refusal = ticket->answer.refusal;
    if (refusal && !refusal_is_cap(refusal))
        return RANK_FAILED;
    if (ticket->worker)
        return match_is_ready_to_take(ticket->worker, now) ? RANK_READY : RANK_BOOTING;
    return refusal ? RANK_AT_CAP : RANK_UNDECIDED;
}

static void file_ticket(Dispatch *dispatch, Ticket *ticket) {
    const Org *org = dispatch->desk->org;
    Rank rank = rank_of(ticket, dispatch->now);
    if (ticket->claiming || !text_equal(ticket->version.text, org->version.text) ||
        (rank != RANK_FAILED && rank != RANK_READY && ticket_has_lapsed(ticket)))
        return;
    Lane *lane = lane_of(dispatch, ticket->profile);
    if (!lane)
        return;
    /* The spawn delay runs from a ticket's opening, so a served waiter must take its own along. */
    if (rank == RANK_UNDECIDED && org->pool->spec.spawn_delay)
        DL_PREPEND2(lane->ranks[rank], ticket, prev_in_rank, next_in_rank);
    else
        DL_APPEND2(lane->ranks[rank], ticket, prev_in_rank, next_in_rank);
    lane->has_undecided |= rank == RANK_UNDECIDED;
    dispatch->undecided += rank == RANK_UNDECIDED;
}

static Ticket *take_ticket(Lane *lane, Rank rank) {
    Ticket *ticket = lane->ranks[rank];
    if (ticket) {
        DL_DELETE2(lane->ranks[rank], ticket, prev_in_rank, next_in_rank);
        ticket->wanted = rank != RANK_FAILED;
    }
    return ticket;
}

static Worker *take_worker(Dispatch *dispatch, Lane *lane) {
    const Ticket *ticket = take_ticket(lane, RANK_READY);
    if (ticket)
        return ticket->worker;
    if (lane->none_parked || dispatch->reuse_room <= 0)
        return NULL;
    Worker *worker = claim_choose(dispatch->desk, lane->profile, dispatch->now);
    lane->none_parked = !worker;
    dispatch->reuse_room -= worker != NULL;
    return worker;
}

/* Returns whether the waiter stays. */
static bool meet_cap(Waiter *waiter, const Notice *cap) {
    if (!waiter->params.queue) {
        waiter_refuse(waiter, cap);
        return false;
    }
    Notice queued = *cap;
    queued.refusal = REFUSAL_NONE;
    memcpy(queued.reason, "Queued", sizeof "Queued");
    waiter->was_queued = true;
    waiter_inform(waiter, &queued);
    return true;
}

/* Room at a cap comes one place at a time, so those who were queued ask one at a time. */
static void ask(Dispatch *dispatch, Lane *lane, const Waiter *waiter) {
    Desk *desk = dispatch->desk;
    if (dispatch->undecided >= MAX_UNDECIDED || (waiter->was_queued && lane->has_undecided) ||
        !org_is_settled(desk->org) || clock_steady() < desk->no_tickets_before)
        return;
    ticket_open(desk, lane->profile, waiter->deadline)->wanted = true;
    lane->has_undecided = true;
    dispatch->undecided++;
}

/* Returns whether the waiter still needs a place under the org's cap. One ticket at a cap speaks
 * for everyone behind it. */
static bool await_worker(Dispatch *dispatch, Lane *lane, Waiter *waiter) {
    Ticket *ticket;
    if ((ticket = take_ticket(lane, RANK_BOOTING))) {
        const Notice progress = worker_notice(ticket->worker, REFUSAL_NONE);
        waiter_inform(waiter, &progress);
        return false;
    }
    if ((ticket = take_ticket(lane, RANK_UNDECIDED))) {
        if (ticket->answer.reason[0])
            waiter_inform(waiter, &ticket->answer);
    } else if ((ticket = take_ticket(lane, RANK_FAILED))) {
        waiter_refuse(waiter, &ticket->answer);
        return false;
    } else if ((ticket = lane->ranks[RANK_AT_CAP])) {
        bool stays = meet_cap(waiter, &ticket->answer);
        ticket->wanted |= stays;
        return stays && ticket->answer.refusal == REFUSAL_ORG_CAP_REACHED;
    } else {
        ask(dispatch, lane, waiter);
    }
    if (!waiter->status) {
        const Notice requested = desk_requested(dispatch->desk);
        waiter_inform(waiter, &requested);
    }
    return true;
}

static void serve(Dispatch *dispatch, Waiter *waiter) {
    const Org *org = dispatch->desk->org;
    if (org->spec.max_workers == 0) {
        const Notice closed = caps_notice(org, REFUSAL_ORG_CAP_REACHED);
        meet_cap(waiter, &closed);
        return;
    }
    Lane *lane = lane_of(dispatch, waiter->params.profile);
    if (!lane) {
        const Notice refusal = notice_of(REFUSAL_TOO_MANY_WAITERS, NULL,
                                         "org \"%s\" is already waiting for %d different profiles",
                                         org->name, MAX_PROFILES);
        waiter_refuse(waiter, &refusal);
        return;
    }
    Worker *worker = take_worker(dispatch, lane);
    if (worker)
        claim_start(waiter, worker);
    else if (await_worker(dispatch, lane, waiter))
        dispatch->reuse_room--; /* or a later waiter of another profile could overtake it */
}

static void withdraw_unwanted(Desk *desk) {
    Ticket *ticket, *next;
    DL_FOREACH_SAFE(desk->tickets, ticket, next)
        if (!ticket->wanted)
            (ticket->answer.refusal == REFUSAL_START_FAILED || ticket_has_lapsed(ticket)
                 ? ticket_forget
                 : ticket_drop)(ticket);
}

void dispatch_sessions(Desk *desk) {
    const Org *org = desk->org;
    const Notice obstacle = admission_obstacle(desk->admission, org);
    while (obstacle.refusal && desk->line)
        waiter_refuse(desk->line, &obstacle);

    Lane lanes[MAX_PROFILES];
    Dispatch dispatch = {
        .desk = desk, .now = clock_wall(), .reuse_room = caps_reuse_room(org), .lanes = lanes};
    if (org->spec.max_workers != UNLIMITED)
        dispatch.reuse_room -= claims_of_parked(desk);
    find_tickets_workers(desk);
    for (Ticket *ticket = desk->tickets; ticket; ticket = ticket->next)
        file_ticket(&dispatch, ticket);

    Waiter *waiter, *next;
    DL_FOREACH_SAFE(desk->line, waiter, next)
        serve(&dispatch, waiter);
    withdraw_unwanted(desk);
}
