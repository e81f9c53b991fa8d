/* A request as its handler sees it. */
#include "http/server_private.h"

#include "http/server_headers.h"

#include <string.h>
#include <strings.h>

HttpExchange *exchange_new(HttpConnection *connection) {
    HttpExchange *exchange = NEW(HttpExchange, .connection = connection);
    incoming_request_init(&exchange->request, connection->server->options.max_body);
    return exchange;
}

void exchange_free(HttpExchange *exchange) {
    if (!exchange)
        return;
    incoming_request_clear(&exchange->request);
    buffer_clear(&exchange->answer_headers);
    timer_free(exchange->probe);
    free(exchange);
}

const char *http_method(const HttpExchange *exchange) {
    return exchange->request.method;
}

const char *http_path(const HttpExchange *exchange) {
    return exchange->request.path;
}

const char *http_query(const HttpExchange *exchange) {
    return exchange->request.query;
}

const char *http_header(const HttpExchange *exchange, const char *name) {
    return headers_find(&exchange->request.headers, name);
}

const char *http_body(HttpExchange *exchange, size_t *size) {
    *size = exchange->request.body.size;
    return *size > 0 ? exchange->request.body.data : "";
}

const char *http_bearer_token(const HttpExchange *exchange) {
    static const char SCHEME[] = "Bearer ";
    const char *value = http_header(exchange, "Authorization");
    if (!value || strncasecmp(value, SCHEME, strlen(SCHEME)) != 0)
        return NULL;
    value += strlen(SCHEME);
    return text_or(value + strspn(value, " "), NULL);
}

bool http_accepts(const HttpExchange *exchange, const char *media_type) {
    return headers_accept(&exchange->request.headers, media_type);
}

void http_on_leave(HttpExchange *exchange, Callback *left, void *context) {
    exchange->left = left;
    exchange->context = context;
}
