/* A connection serves one request at a time. The next is read only when the answer is out, so a
 * client that pipelines and never reads is held back by TCP. */
#include "http/server_private.h"

/* Each connection may take an allowance of memory; all together may take a budget beyond that. */
enum {
    MEMORY_ALLOWANCE = 8 * 1024,
    MEMORY_BUDGET = 16 * 1024 * 1024
};

static bool is_reading(const HttpConnection *connection) {
    return connection->phase == PHASE_IDLE || connection->phase == PHASE_READING;
}

static bool is_with_handler(const HttpConnection *connection) {
    return connection->phase == PHASE_HANDLING || connection->phase == PHASE_STREAMING;
}

/* Counts the connection's memory anew, and returns whether it may keep that much. */
static bool account_memory(HttpConnection *connection) {
    const HttpExchange *exchange = connection->exchange;
    size_t memory = connection->pipelined.capacity +
                    (exchange ? incoming_request_memory(&exchange->request) : 0);
    size_t excess = memory > MEMORY_ALLOWANCE ? memory - MEMORY_ALLOWANCE : 0;
    connection->server->excess_memory += excess - connection->excess_memory;
    connection->excess_memory = excess;
    return excess == 0 || connection->server->excess_memory <= MEMORY_BUDGET;
}

/* We read on while the handler works, or we could not see a waiting client leave. */
static void regulate_reading(HttpConnection *connection) {
    net_stream_pause_reading(connection->stream,
                             connection->pipelined.size > 0 && !is_with_handler(connection));
}

static void linger(HttpConnection *connection) {
    buffer_clear(&connection->pipelined);
    account_memory(connection);
    regulate_reading(connection);
    connection_enter(connection, PHASE_LINGERING);
}

void connection_refuse(HttpConnection *connection, HttpRefusal refusal) {
    exchange_refuse(connection->exchange, refusal);
    linger(connection);
}

void connection_finish(HttpConnection *connection) {
    if (delivery_is_pending(connection)) {
        connection_enter(connection, PHASE_CLOSING);
    } else if (connection->pipelined.size > 0 && !net_stream_input_ended(connection->stream)) {
        net_stream_end_output(connection->stream);
        linger(connection);
    } else {
        connection_close(connection);
    }
}

void connection_close(HttpConnection *connection) {
    HttpExchange *exchange = connection->exchange;
    delivery_settle_at_close(connection);
    connection_leave_phase(connection);
    net_stream_free(connection->stream);
    connection->server->excess_memory -= connection->excess_memory;
    http_server_count_closed(connection->server);

    if (exchange && exchange->left)
        exchange->left(exchange->context);
    exchange_free(exchange);
    buffer_clear(&connection->pipelined);
    free(connection);
}

/* Returns how many bytes it took. Empty lines before a request do not count as its start. */
static size_t read_request(HttpConnection *connection, const char *data, size_t size) {
    size_t skipped = 0;
    if (!connection->exchange) {
        while (skipped < size && (data[skipped] == '\r' || data[skipped] == '\n'))
            skipped++;
        if (skipped == size)
            return size;
        delivery_settle(connection, false);
        connection->exchange = exchange_new(connection);
    }
    return skipped +
           incoming_request_read(&connection->exchange->request, data + skipped, size - skipped);
}

static void call_handler(HttpConnection *connection) {
    const HttpServer *server = connection->server;
    if (connection->surplus &&
        listener_connections(server->listener) > listener_max_connections(server->listener)) {
        connection_refuse(connection, HTTP_REFUSAL_CONNECTIONS);
        return;
    }
    connection->surplus = false;
    connection_enter(connection, PHASE_HANDLING);
    server->options.handler(connection->exchange, server->options.context);
    if (is_with_handler(connection) && net_stream_input_ended(connection->stream))
        exchange_start_probing(connection->exchange);
    regulate_reading(connection);
}

static void await_more_input(HttpConnection *connection) {
    HttpExchange *exchange = connection->exchange;
    regulate_reading(connection);
    if (exchange && connection->phase == PHASE_IDLE)
        connection_enter(connection, PHASE_READING);
    if (exchange && exchange->request.expects_continue) {
        exchange->request.expects_continue = false;
        exchange_send_continue(exchange);
    }
    if (net_stream_input_ended(connection->stream))
        connection_finish(connection);
}

static void act_on_request(HttpConnection *connection) {
    const HttpExchange *exchange = connection->exchange;
    bool affordable = account_memory(connection);
    if (exchange && exchange->request.refusal)
        connection_refuse(connection, exchange->request.refusal);
    else if (exchange && !affordable)
        connection_refuse(connection, HTTP_REFUSAL_MEMORY);
    else if (exchange && exchange->request.awaited == REQUEST_PART_NONE)
        call_handler(connection);
    else
        await_more_input(connection);
}

static void keep_for_later(HttpConnection *connection, const char *data, size_t size) {
    size_t limit = connection->server->options.max_body + 2 * (size_t)HTTP_MAX_HEADER;
    buffer_append(&connection->pipelined, data, size);
    regulate_reading(connection);
    if (!account_memory(connection) ||
        (is_with_handler(connection) && connection->pipelined.size >= limit))
        connection_close(connection);
}

static void on_received(const char *data, size_t size, void *context) {
    HttpConnection *connection = context;
    if (is_reading(connection)) {
        size_t taken = read_request(connection, data, size);
        buffer_append(&connection->pipelined, data + taken, size - taken);
        act_on_request(connection);
    } else if (connection->phase != PHASE_LINGERING) {
        keep_for_later(connection, data, size);
    }
}

static void on_input_ended(void *context) {
    HttpConnection *connection = context;
    if (is_reading(connection))
        connection_finish(connection);
    else if (is_with_handler(connection))
        exchange_start_probing(connection->exchange);
    else if (connection->phase == PHASE_LINGERING && net_stream_unsent(connection->stream) == 0)
        connection_close(connection);
}

static void on_answer_sent(HttpConnection *connection) {
    ByteBuffer *pipelined = &connection->pipelined;
    if (!connection->keep_alive) {
        connection_finish(connection);
        return;
    }
    connection_enter(connection, PHASE_IDLE);
    buffer_consume(pipelined, read_request(connection, pipelined->data, pipelined->size));
    act_on_request(connection);
}

static void on_drained(void *context) {
    HttpConnection *connection = context;
    if (connection->phase == PHASE_WRITING)
        on_answer_sent(connection);
    else if (connection->phase == PHASE_LINGERING && net_stream_input_ended(connection->stream))
        connection_close(connection);
    else if (connection->phase == PHASE_LINGERING)
        net_stream_end_output(connection->stream);
}

static void on_broken(void *context) {
    connection_close(context);
}

void connection_open(HttpServer *server, int socket, bool surplus) {
    static const NetStreamHandler HANDLER = {on_received, on_input_ended, on_drained, on_broken};
    HttpConnection *connection = NEW(HttpConnection, .server = server, .surplus = surplus);
    connection->stream = net_stream_new(socket, &HANDLER, connection);
    if (server->tls)
        net_stream_accept_tls(connection->stream, server->tls);
    connection_enter(connection, PHASE_READING);
}
