/* A request as its handler sees it, and the ways to answer it. */
#include "http/server_private.h"

#include <string.h>
#include <strings.h>

enum {
    MAX_STREAM_BACKLOG = 32 * 1024 /* beyond what the kernel holds for the client */
};

struct HttpExchange {
    Connection *connection;
    struct evhttp_request *request;
    Callback *left;
    void *context;
    size_t body_size;
    char body[];
};

void exchange_begin(Connection *connection) {
    /* A copy, so that a waiting request does not pin the much larger buffer that it arrived in. */
    struct evbuffer *body = evhttp_request_get_input_buffer(connection->request);
    size_t size = evbuffer_get_length(body);
    HttpExchange *exchange = memory_zeroed(1, sizeof *exchange + size + 1);
    exchange->connection = connection;
    exchange->request = connection->request;
    exchange->body_size = size;
    evbuffer_remove(body, exchange->body, size);

    connection->exchange = exchange;
    connection_enter(connection, PHASE_HANDLING);
    connection->server->options.handler(exchange, connection->server->options.context);
}

void exchange_abandon(HttpExchange *exchange) {
    if (exchange->left)
        exchange->left(exchange->context);
    free(exchange);
}

/* Gives the request back to evhttp, which frees it once the answer is out. */
static void exchange_end(HttpExchange *exchange) {
    Connection *connection = exchange->connection;
    connection->exchange = NULL;
    connection->request = NULL;
    connection_enter(connection, PHASE_WRITING);
    free(exchange);
}

const char *http_method(const HttpExchange *exchange) {
    switch (evhttp_request_get_command(exchange->request)) {
    case EVHTTP_REQ_GET:
        return "GET";
    case EVHTTP_REQ_HEAD:
        return "HEAD";
    case EVHTTP_REQ_POST:
        return "POST";
    case EVHTTP_REQ_PUT:
        return "PUT";
    case EVHTTP_REQ_PATCH:
        return "PATCH";
    case EVHTTP_REQ_DELETE:
        return "DELETE";
    default:
        return "OPTIONS";
    }
}

const char *http_path(const HttpExchange *exchange) {
    return text_or(evhttp_uri_get_path(evhttp_request_get_evhttp_uri(exchange->request)), "/");
}

const char *http_query(const HttpExchange *exchange) {
    return text_or(evhttp_uri_get_query(evhttp_request_get_evhttp_uri(exchange->request)), "");
}

const char *http_header(const HttpExchange *exchange, const char *name) {
    return evhttp_find_header(evhttp_request_get_input_headers(exchange->request), name);
}

const char *http_body(HttpExchange *exchange, size_t *size) {
    *size = exchange->body_size;
    return exchange->body;
}

const char *http_bearer_token(const HttpExchange *exchange) {
    static const char SCHEME[] = "Bearer ";
    const char *value = http_header(exchange, "Authorization");
    if (!value || strncasecmp(value, SCHEME, strlen(SCHEME)) != 0)
        return NULL;
    value += strlen(SCHEME);
    return text_or(value + strspn(value, " "), NULL);
}

void http_on_leave(HttpExchange *exchange, Callback *left, void *context) {
    exchange->left = left;
    exchange->context = context;
}

void http_set_header(HttpExchange *exchange, const char *name, const char *value) {
    struct evkeyvalq *headers = evhttp_request_get_output_headers(exchange->request);
    evhttp_remove_header(headers, name);
    if (!strpbrk(value, "\r\n"))
        evhttp_add_header(headers, name, value);
}

/* evhttp would grant an HTTP/1.0 client's wish for keep-alive, even on an answer with no length. */
static void ignore_keep_alive(HttpExchange *exchange) {
    const char *wish = http_header(exchange, "Connection");
    if (wish && strcasecmp(wish, "close") != 0)
        evhttp_remove_header(evhttp_request_get_input_headers(exchange->request), "Connection");
}

static void set_common_headers(HttpExchange *exchange, const char *type) {
    if (type)
        http_set_header(exchange, "Content-Type", type);
    if (exchange->connection->server->draining) {
        ignore_keep_alive(exchange);
        http_set_header(exchange, "Connection", "close");
    }
}

static void reply(HttpExchange *exchange, int status, const char *type, const char *body,
                  const char *ending) {
    Connection *connection = exchange->connection;
    struct evhttp_request *request = exchange->request;
    set_common_headers(exchange, type);
    /* evhttp sends whatever body it is given, even where the client expects none. */
    if (status != HTTP_NOCONTENT && text_equal(http_method(exchange), "HEAD")) {
        AUTO(free) char *length = text_format("%zu", strlen(body) + strlen(ending));
        http_set_header(exchange, "Content-Length", length);
    } else if (status != HTTP_NOCONTENT) {
        evbuffer_add(evhttp_request_get_output_buffer(request), body, strlen(body));
        evbuffer_add(evhttp_request_get_output_buffer(request), ending, strlen(ending));
    }
    exchange_end(exchange);
    evhttp_send_reply(request, status, http_status_phrase(status), NULL);
    connection_flush(connection);
}

void http_reply(HttpExchange *exchange, int status, const char *type, const char *body) {
    reply(exchange, status, type, text_or(body, ""), "");
}

void http_reply_json(HttpExchange *exchange, int status, Json *body) {
    reply(exchange, status, "application/json", json_text(body), "\n");
}

void http_reply_problem(HttpExchange *exchange, Json *problem) {
    int status = (int)JSON_INT(problem, "status");
    if (status == 401)
        http_set_header(exchange, "WWW-Authenticate", "Bearer");
    reply(exchange, status, "application/problem+json", json_text(problem), "\n");
}

/* Thousands of streams may be open, and a bearer token alone takes a kilobyte. */
static void drop_headers(HttpExchange *exchange) {
    struct evkeyvalq *asked = evhttp_request_get_input_headers(exchange->request);
    bool closes = evhttp_find_header(asked, "Connection");
    evhttp_clear_headers(asked);
    evhttp_clear_headers(evhttp_request_get_output_headers(exchange->request));
    if (closes)
        evhttp_add_header(asked, "Connection", "close");
}

void http_stream_begin(HttpExchange *exchange) {
    ignore_keep_alive(exchange);
    set_common_headers(exchange, "text/event-stream");
    http_set_header(exchange, "Cache-Control", "no-store");
    http_set_header(exchange, "X-Accel-Buffering", "no");
    connection_enter(exchange->connection, PHASE_STREAMING);
    evhttp_send_reply_start(exchange->request, HTTP_OK, NULL);
    evhttp_clear_headers(evhttp_request_get_output_headers(exchange->request)); /* they are sent */
    drop_headers(exchange);
    connection_flush(exchange->connection);
}

static void stream_send(HttpExchange *exchange, const char *const pieces[]) {
    Connection *connection = exchange->connection;
    if (evbuffer_get_length(bufferevent_get_output(connection->stream)) > MAX_STREAM_BACKLOG)
        connection_doom(connection, HTTP_REFUSAL_NONE);
    if (connection->phase == PHASE_DOOMED)
        return;
    struct evbuffer *chunk = evhttp_request_get_output_buffer(exchange->request);
    for (; *pieces; pieces++)
        evbuffer_add(chunk, *pieces, strlen(*pieces));
    evhttp_send_reply_chunk(exchange->request, chunk);
    evbuffer_drain(chunk, evbuffer_get_length(chunk)); /* for HEAD, it was not taken */
    connection_flush(connection);
}

void http_stream_event(HttpExchange *exchange, const char *name, const char *one_line) {
    stream_send(exchange,
                (const char *const[]){"event: ", name, "\ndata: ", one_line, "\n\n", NULL});
}

void exchange_send_comment(HttpExchange *exchange) {
    stream_send(exchange, (const char *const[]){": waiting\n\n", NULL});
}

void http_stream_end(HttpExchange *exchange) {
    struct evhttp_request *request = exchange->request;
    set_common_headers(exchange, NULL);     /* too late to be sent, but evhttp closes by them */
    connection_flush(exchange->connection); /* first, for the end may close the connection */
    exchange_end(exchange);
    evhttp_send_reply_end(request);
}
