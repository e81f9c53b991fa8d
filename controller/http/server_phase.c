/* The time limit of each phase of a connection, and what happens when it is reached. */
#include "http/server_private.h"

static void refuse_slow_sender(Connection *connection) {
    connection_doom(connection, connection->received > 0 ? HTTP_REFUSAL_SLOW : HTTP_REFUSAL_NONE);
}

static void keep_stream_alive(Connection *connection) {
    if (connection->stalled) {
        connection_close(connection);
        return;
    }
    connection_enter(connection, PHASE_STREAMING);
    connection->stalled = true;
    exchange_send_comment(connection->exchange);
}

static void meet_doom(Connection *connection) {
    if (connection->refusal)
        connection_refuse(connection);
    else
        connection_close(connection);
}

static const struct {
    Millis limit;
    void (*expire)(Connection *connection); /* takes it out of its place in the queue */
} PHASES[PHASE_COUNT] = {
    [PHASE_ACCEPTED] = {0, connection_adopt},
    [PHASE_IDLE] = {HTTP_IDLE_TIMEOUT, connection_close},
    [PHASE_READING] = {HTTP_REQUEST_TIMEOUT, refuse_slow_sender},
    [PHASE_HANDLING] = {NEVER, connection_close},
    [PHASE_STREAMING] = {15 * SECOND, keep_stream_alive},
    [PHASE_WRITING] = {HTTP_ANSWER_TIMEOUT, connection_close},
    [PHASE_DOOMED] = {0, meet_doom},
    [PHASE_LINGERING] = {2 * SECOND, connection_close},
};

static void expire_due(void *context) {
    PhaseQueue *queue = context;
    while (queue->oldest) {
        Phase phase = queue->oldest->phase;
        Millis left = queue->oldest->since + PHASES[phase].limit - clock_steady();
        if (left > 0) {
            timer_start(queue->timer, left);
            return;
        }
        PHASES[phase].expire(queue->oldest);
    }
}

void http_phases_init(HttpServer *server) {
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        server->phases[phase].timer = timer_new(expire_due, &server->phases[phase]);
}

void connection_leave_phase(Connection *connection) {
    PhaseQueue *queue = &connection->server->phases[connection->phase];
    DL_DELETE(queue->oldest, connection);
    queue->count--;
}

void connection_enter(Connection *connection, Phase phase) {
    if (connection->phase == PHASE_DOOMED && phase != PHASE_LINGERING)
        return;
    if (connection->prev)
        connection_leave_phase(connection);
    connection->phase = phase;
    connection->since = clock_steady();

    PhaseQueue *queue = &connection->server->phases[phase];
    DL_APPEND(queue->oldest, connection);
    queue->count++;
    if (PHASES[phase].limit == 0)
        timer_fire_before_io(queue->timer);
    else if (PHASES[phase].limit != NEVER && !timer_running(queue->timer))
        timer_start(queue->timer, PHASES[phase].limit);
}

void connection_doom(Connection *connection, HttpRefusal refusal) {
    if (connection->phase >= PHASE_DOOMED)
        return;
    connection->refusal = refusal;
    connection_enter(connection, PHASE_DOOMED);
}
