#include "bench/load.h"

#include "support/raw.h"
#include "support/scratch.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>

#define LONGEST_WAIT (5 * MINUTE)

struct LoadConnection {
    struct evhttp_connection *http;
    const char *authorization;
    bool nodelay_set;
    TimedRequest *request;
    RequestBatch *batch;
};

static void connection_free(void *context) {
    AUTO(free) LoadConnection *connection = context;
    evhttp_connection_free(connection->http);
}

static struct bufferevent *tls_stream(void) {
    static SSL_CTX *settings;
    if (!settings)
        settings = allocated(SSL_CTX_new(TLS_client_method()));
    return bufferevent_openssl_socket_new(loop_base(), -1, allocated(SSL_new(settings)),
                                          BUFFEREVENT_SSL_CONNECTING, BEV_OPT_CLOSE_ON_FREE);
}

static LoadConnection *connection_new(LoadTarget target) {
    allow_many_sockets();
    LoadConnection *connection =
        NEW(LoadConnection, .authorization = target.token ? str("Bearer %s", target.token) : NULL);
    connection->http = allocated(evhttp_connection_base_bufferevent_new(
        loop_base(), NULL, target.tls ? tls_stream() : NULL, "127.0.0.1", (uint16_t)target.port));
    evhttp_connection_set_timeout(connection->http, LONGEST_WAIT / SECOND);
    return scratch_keep(connection, connection_free);
}

static int on_header(struct evhttp_request *http_request, void *context) {
    (void)http_request;
    ((LoadConnection *)context)->request->begun = clock_seconds();
    return 0;
}

static void send_next(LoadConnection *connection);

static void on_answer(struct evhttp_request *http_request, void *context) {
    LoadConnection *connection = context;
    TimedRequest *request = connection->request;
    request->ended = clock_seconds();
    if (!http_request)
        fail_test("%s got no answer", request->path);
    struct evbuffer *body = evhttp_request_get_input_buffer(http_request);
    size_t size = evbuffer_get_length(body);
    request->answer = scratch_keep(memory_zeroed(size + 1, 1), free);
    evbuffer_remove(body, request->answer, size);
    int status = evhttp_request_get_response_code(http_request);
    if (status != request->expected)
        fail_test("%s answered %d: %s", request->path, status, request->answer);
    connection->batch->answered_count++;
    connection->batch->seconds = request->ended - connection->batch->started;
    send_next(connection);
}

static void send_request(LoadConnection *connection, TimedRequest *request) {
    connection->request = request;
    request->sent = clock_seconds();
    struct evhttp_request *http_request = allocated(evhttp_request_new(on_answer, connection));
    evhttp_request_set_header_cb(http_request, on_header);
    struct evkeyvalq *headers = evhttp_request_get_output_headers(http_request);
    evhttp_add_header(headers, "Host", "localhost");
    if (connection->authorization)
        evhttp_add_header(headers, "Authorization", connection->authorization);
    if (request->stream)
        evhttp_add_header(headers, "Accept", "text/event-stream");
    if (request->body) {
        char length[24];
        TEXT_PRINT(length, "%zu", strlen(request->body));
        evhttp_add_header(headers, "Content-Length", length);
        evhttp_add_header(headers, "Content-Type",
                          request->method == EVHTTP_REQ_PATCH ? "application/merge-patch+json"
                                                              : "application/json");
        evbuffer_add(evhttp_request_get_output_buffer(http_request), request->body,
                     strlen(request->body));
    }
    evhttp_make_request(connection->http, http_request, request->method, request->path);
    if (!connection->nodelay_set)
        setsockopt(bufferevent_getfd(evhttp_connection_get_bufferevent(connection->http)),
                   IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    connection->nodelay_set = true;
}

ConnectionSet connections_new(size_t count, const LoadTarget targets[], size_t target_count) {
    ConnectionSet connections = {scratch_keep(memory_zeroed(count, sizeof(LoadConnection *)), free),
                                 count};
    for (size_t i = 0; i < count; i++)
        connections.items[i] = connection_new(targets[i % target_count]);
    return connections;
}

RequestBatch *batch_new(size_t count) {
    TimedRequest *requests = scratch_keep(memory_zeroed(count, sizeof *requests), free);
    return scratch_keep(NEW(RequestBatch, .requests = requests, .count = count), free);
}

RequestBatch *batch_of(size_t count, TimedRequest request) {
    RequestBatch *batch = batch_new(count);
    for (size_t i = 0; i < count; i++)
        batch->requests[i] = request;
    return batch;
}

static void send_next(LoadConnection *connection) {
    RequestBatch *batch = connection->batch;
    if (batch->sent_count < batch->count)
        send_request(connection, &batch->requests[batch->sent_count++]);
}

RequestBatch *batch_start(RequestBatch *batch, ConnectionSet connections) {
    batch->started = clock_seconds();
    for (size_t i = 0; i < connections.count; i++) {
        connections.items[i]->batch = batch;
        send_next(connections.items[i]);
    }
    return batch;
}

RequestBatch *batch_wait(RequestBatch *batch) {
    RUN_UNTIL(batch_is_done(batch));
    return batch;
}

RequestBatch *batch_run(RequestBatch *batch, ConnectionSet connections) {
    return batch_wait(batch_start(batch, connections));
}

static void wake(void *context) {
    (void)context;
}

void load_turn(Millis since, const char *awaited) {
    static Timer *tick;
    if (!tick)
        tick = timer_new(wake, NULL);
    if (clock_steady() - since > LONGEST_WAIT)
        fail_test("never true: %s", awaited);
    timer_start_within(tick, 50);
    event_base_loop(loop_base(), EVLOOP_ONCE);
}

void run_for(Millis duration) {
    Timer *end = timer_new(wake, NULL);
    timer_start(end, duration);
    RUN_UNTIL(!timer_running(end));
    timer_free(end);
}
