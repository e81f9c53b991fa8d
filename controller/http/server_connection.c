/* A connection, watched from outside evhttp.
 *
 * evhttp 2.1 reports nothing about a connection until a whole request has arrived on it. We learn
 * the rest from the stream that we make for it: its input shows a request's first byte and its
 * size, and output that is not ours shows that evhttp is refusing the request. */
#include "http/server_private.h"

#include <event2/keyvalq_struct.h>
#include <string.h>
#include <strings.h>

/* Each request may take an allowance of memory; all together may take a budget beyond that. Lines
 * count too, because evhttp spends about a hundred bytes on even the shortest one. */
enum {
    COST_ALLOWANCE = 8 * 1024,
    COST_BUDGET = 16 * 1024 * 1024,
    COST_PER_HALF_LINE = 56 /* it takes a line's text and its end from the input separately */
};

static size_t excess_of(size_t cost) {
    return cost > COST_ALLOWANCE ? cost - COST_ALLOWANCE : 0;
}

static void set_cost(Connection *connection, size_t cost) {
    connection->server->excess_cost += excess_of(cost) - excess_of(connection->cost);
    connection->cost = cost;
}

/* Reading pauses here. Only a client that pipelines, or a chunk size without end, gets so far. */
static size_t input_limit(const HttpServer *server) {
    return server->options.max_body + 2 * (size_t)HTTP_MAX_HEADER;
}

static void police_input(Connection *connection, size_t buffered) {
    const HttpServer *server = connection->server;
    bool reading = connection->phase == PHASE_READING;
    bool parsing = reading && connection->cost > connection->received; /* a line has been taken */
    /* While reading is paused, we could not see a waiting client leave. */
    bool waiting = connection->phase == PHASE_HANDLING || connection->phase == PHASE_STREAMING;
    if (excess_of(connection->cost) > 0 && server->excess_cost > COST_BUDGET)
        connection_doom(connection, reading ? HTTP_REFUSAL_MEMORY : HTTP_REFUSAL_NONE);
    else if (buffered >= input_limit(server) && (parsing || waiting))
        connection_doom(connection, reading ? HTTP_REFUSAL_BODY_SIZE : HTTP_REFUSAL_NONE);
}

static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *context) {
    Connection *connection = context;
    if (connection->phase == PHASE_IDLE)
        connection_enter(connection, PHASE_READING);
    if (connection->phase < PHASE_DOOMED) {
        connection->received += change->n_added;
        set_cost(connection,
                 connection->cost + (change->n_added ? change->n_added : COST_PER_HALF_LINE));
        police_input(connection, change->n_added ? evbuffer_get_length(input) : 0);
    }
    if (connection->phase >= PHASE_DOOMED)
        evbuffer_drain(input, evbuffer_get_length(input));
}

/* evhttp has begun an answer of its own: "100 Continue", or an error page that we will replace. */
static void read_verdict(Connection *connection) {
    char line[32] = "";
    evbuffer_copyout(connection_output(connection), line, sizeof line - 1);
    long status = strtol(line + strcspn(line, " "), NULL, 10);
    if (status == HTTP_ENTITYTOOLARGE)
        connection_doom(connection, HTTP_REFUSAL_BODY_SIZE);
    else if (status == HTTP_NOTIMPLEMENTED)
        connection_doom(connection, HTTP_REFUSAL_METHOD);
    else if (status >= HTTP_BADREQUEST)
        connection_doom(connection, connection->received > HTTP_MAX_HEADER
                                        ? HTTP_REFUSAL_HEADER_SIZE
                                        : HTTP_REFUSAL_MALFORMED);
}

static void on_output(struct evbuffer *output, const struct evbuffer_cb_info *change,
                      void *context) {
    (void)output;
    Connection *connection = context;
    if (change->n_deleted > 0)
        connection->stalled = false;
    else if (connection->phase == PHASE_READING)
        read_verdict(connection);
}

static void connection_free(Connection *connection) {
    if (connection->server->last_flushed == connection)
        connection->server->last_flushed = NULL;
    connection_leave_phase(connection);
    set_cost(connection, 0);
    http_server_count_closed(connection->server);
    free(connection);
}

static void on_close(struct evhttp_connection *evhttp, void *context) {
    (void)evhttp;
    Connection *connection = context;
    evbuffer_remove_cb(bufferevent_get_input(connection->stream), on_input, connection);
    evbuffer_remove_cb(bufferevent_get_output(connection->stream), on_output, connection);
    http_tls_say_goodbye(connection->stream);
    HASH_DEL(connection->server->connections, connection);

    if (connection->exchange)
        exchange_abandon(connection->exchange);
    /* When a client leaves, evhttp cuts its unanswered request loose for us to free. */
    if (connection->request && !evhttp_request_get_connection(connection->request))
        evhttp_request_free(connection->request);
    connection_free(connection);
}

struct bufferevent *connection_new(HttpServer *server) {
    Connection *connection = NEW(Connection, .server = server);
    connection->stream =
        server->tls ? http_tls_stream(server->tls)
                    : allocated(bufferevent_socket_new(loop_base(), -1, BEV_OPT_CLOSE_ON_FREE));
    bufferevent_incref(connection->stream);
    connection_enter(connection, PHASE_ACCEPTED);
    return connection->stream;
}

/* By now evhttp has made its connection the context of the stream's callbacks, or has given up. */
void connection_adopt(Connection *connection) {
    struct bufferevent *stream = connection->stream;
    void *evhttp;
    bufferevent_getcb(stream, NULL, NULL, NULL, &evhttp);
    bufferevent_decref(stream);
    if (!evhttp) {
        connection_free(connection);
        return;
    }
    connection->evhttp = evhttp;
    HASH_ADD_PTR(connection->server->connections, evhttp, connection);
    evhttp_connection_set_closecb(evhttp, on_close, connection);
    allocated(evbuffer_add_cb(bufferevent_get_input(stream), on_input, connection));
    allocated(evbuffer_add_cb(bufferevent_get_output(stream), on_output, connection));
    bufferevent_setwatermark(stream, EV_READ, 0, input_limit(connection->server));
    connection_enter(connection, PHASE_READING);
    http_server_admit(connection->server, connection);
}

void connection_close(Connection *connection) {
    evhttp_connection_free(connection->evhttp);
}

static void on_answered(struct evhttp_request *request, void *context) {
    (void)request;
    Connection *connection = context;
    connection->received = evbuffer_get_length(bufferevent_get_input(connection->stream));
    set_cost(connection, connection->received);
    connection_enter(connection, connection->received > 0 ? PHASE_READING : PHASE_IDLE);
}

/* Where evhttp and a proxy could disagree on the body's end, a request could hide in another. */
static bool is_plainly_framed(struct evhttp_request *request) {
    bool head = evhttp_request_get_command(request) == EVHTTP_REQ_HEAD;
    int framings = 0;
    for (const struct evkeyval *header = evhttp_request_get_input_headers(request)->tqh_first;
         header; header = header->next.tqe_next) {
        bool encoding = strcasecmp(header->key, "Transfer-Encoding") == 0;
        bool framing = encoding || strcasecmp(header->key, "Content-Length") == 0;
        framings += framing;
        if (strpbrk(header->key, " \t") ||
            (encoding && strcasecmp(header->value, "chunked") != 0) ||
            (framing && head && !text_equal(header->value, "0")))
            return false;
    }
    return framings <= 1;
}

/* evhttp stops reading until the answer, and so would miss a client that leaves. But its reader
 * ends the process if it is called out of turn, so we read on without it. */
static void watch_for_leaving(struct bufferevent *stream) {
    bufferevent_data_cb on_written;
    bufferevent_event_cb on_event;
    void *context;
    bufferevent_getcb(stream, NULL, &on_written, &on_event, &context);
    bufferevent_setcb(stream, NULL, on_written, on_event, context);
    bufferevent_enable(stream, EV_READ);
}

void connection_take_request(struct evhttp_request *request, void *context) {
    HttpServer *server = context;
    struct evhttp_connection *evhttp = evhttp_request_get_connection(request);
    Connection *connection;
    HASH_FIND_PTR(server->connections, &evhttp, connection);
    if (!connection)
        abort();
    connection->request = request;
    evhttp_request_set_on_complete_cb(request, on_answered, connection);
    watch_for_leaving(connection->stream);

    if (connection->surplus && server->connection_count > server->options.max_connections)
        connection_doom(connection, HTTP_REFUSAL_CONNECTIONS);
    else if (!is_plainly_framed(request))
        connection_doom(connection, HTTP_REFUSAL_MALFORMED);
    connection->surplus = false;
    if (connection->phase != PHASE_DOOMED)
        exchange_begin(connection);
}
