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

struct Client {
    struct evhttp_connection *connection;
    const char *authorization;
    bool tuned;
    Shot *shot;
    Callback *done;
    void *context;
    Volley *volley;
};

static void client_free(void *context) {
    AUTO(free) Client *client = context;
    evhttp_connection_free(client->connection);
}

static struct bufferevent *tls_stream(void) {
    static SSL_CTX *settings;
    if (!settings)
        settings = allocated(SSL_CTX_new(TLS_client_method()));
    return bufferevent_openssl_socket_new(loop_base(), -1, allocated(SSL_new(settings)),
                                          BUFFEREVENT_SSL_CONNECTING, BEV_OPT_CLOSE_ON_FREE);
}

Client *client_new(Target target) {
    allow_many_sockets();
    Client *client =
        NEW(Client, .authorization = target.token ? str("Bearer %s", target.token) : NULL);
    client->connection = allocated(evhttp_connection_base_bufferevent_new(
        loop_base(), NULL, target.tls ? tls_stream() : NULL, "127.0.0.1", (uint16_t)target.port));
    evhttp_connection_set_timeout(client->connection, LONGEST_WAIT / SECOND);
    return scratch_keep(client, client_free);
}

static int on_header(struct evhttp_request *request, void *context) {
    (void)request;
    ((Client *)context)->shot->begun = clock_seconds();
    return 0;
}

static void on_answer(struct evhttp_request *request, void *context) {
    Client *client = context;
    Shot *shot = client->shot;
    shot->ended = clock_seconds();
    if (!request)
        fail_test("%s got no answer", shot->path);
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    size_t size = evbuffer_get_length(body);
    shot->answer = scratch_keep(memory_zeroed(size + 1, 1), free);
    evbuffer_remove(body, shot->answer, size);
    int status = evhttp_request_get_response_code(request);
    if (status != shot->expected)
        fail_test("%s answered %d: %s", shot->path, status, shot->answer);
    client->done(client->context);
}

void client_fire(Client *client, Shot *shot, Callback *done, void *context) {
    client->shot = shot;
    client->done = done;
    client->context = context;
    shot->sent = clock_seconds();
    struct evhttp_request *request = allocated(evhttp_request_new(on_answer, client));
    evhttp_request_set_header_cb(request, on_header);
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "Host", "localhost");
    if (client->authorization)
        evhttp_add_header(headers, "Authorization", client->authorization);
    if (shot->stream)
        evhttp_add_header(headers, "Accept", "text/event-stream");
    if (shot->body) {
        char length[24];
        TEXT_PRINT(length, "%zu", strlen(shot->body));
        evhttp_add_header(headers, "Content-Length", length);
        evhttp_add_header(headers, "Content-Type",
                          shot->method == EVHTTP_REQ_PATCH ? "application/merge-patch+json"
                                                           : "application/json");
        evbuffer_add(evhttp_request_get_output_buffer(request), shot->body, strlen(shot->body));
    }
    evhttp_make_request(client->connection, request, shot->method, shot->path);
    if (!client->tuned)
        setsockopt(bufferevent_getfd(evhttp_connection_get_bufferevent(client->connection)),
                   IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    client->tuned = true;
}

Crowd crowd_new(size_t count, const Target targets[], size_t target_count) {
    Crowd crowd = {scratch_keep(memory_zeroed(count, sizeof(Client *)), free), count};
    for (size_t i = 0; i < count; i++)
        crowd.clients[i] = client_new(targets[i % target_count]);
    return crowd;
}

Volley *volley_new(size_t count) {
    Shot *shots = scratch_keep(memory_zeroed(count, sizeof *shots), free);
    return scratch_keep(NEW(Volley, .shots = shots, .count = count), free);
}

Volley *volley_of(size_t count, Shot shot) {
    Volley *volley = volley_new(count);
    for (size_t i = 0; i < count; i++)
        volley->shots[i] = shot;
    return volley;
}

static void on_shot_over(void *context);

static void fire_next(Client *client) {
    Volley *volley = client->volley;
    if (volley->fired < volley->count)
        client_fire(client, &volley->shots[volley->fired++], on_shot_over, client);
}

static void on_shot_over(void *context) {
    Client *client = context;
    client->volley->answered++;
    client->volley->seconds = client->shot->ended - client->volley->started;
    fire_next(client);
}

Volley *volley_start(Volley *volley, Crowd crowd) {
    volley->started = clock_seconds();
    for (size_t i = 0; i < crowd.count; i++) {
        crowd.clients[i]->volley = volley;
        fire_next(crowd.clients[i]);
    }
    return volley;
}

Volley *volley_wait(Volley *volley) {
    RUN_UNTIL(volley_over(volley));
    return volley;
}

Volley *volley_run(Volley *volley, Crowd crowd) {
    return volley_wait(volley_start(volley, crowd));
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
