/* Getting answers out early.
 *
 * libevent would first poll for room, and then write. We have it write in this turn of the loop,
 * once the running callback is over. But if that callback tells ten thousand clients, as many
 * buffers would be waiting by then; so as it moves on to the next, we write the last one's out. */
#include "http/server_private.h"

#include <event2/event.h>

enum {
    SMALL_OUTPUT = 16 * 1024
};

/* A plain stream keeps all but itself from taking bytes off its output. */
struct evbuffer *connection_output(const Connection *connection) {
    struct evbuffer *output = bufferevent_get_output(connection->stream);
    evbuffer_unfreeze(output, 1);
    return output;
}

/* libevent still takes its turn: it writes what is left, meets any error, and tells evhttp. */
static void write_now(const Connection *connection) {
    struct evbuffer *output = connection_output(connection);
    if (connection->phase != PHASE_DOOMED && evbuffer_get_length(output) > 0)
        evbuffer_write(output, bufferevent_getfd(connection->stream));
}

void connection_flush(Connection *connection) {
    HttpServer *server = connection->server;
    if (!server->tls && server->last_flushed && server->last_flushed != connection)
        write_now(server->last_flushed);
    server->last_flushed = connection;

    /* Under TLS, each piece would cost a record and a system call. */
    struct evbuffer *output = bufferevent_get_output(connection->stream);
    if (evbuffer_get_length(output) <= SMALL_OUTPUT)
        evbuffer_pullup(output, -1);
    event_base_active_by_fd(loop_base(), bufferevent_getfd(connection->stream), EV_WRITE);
}
