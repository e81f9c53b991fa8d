/* The server's life, and the cap on its connections.
 *
 * At the cap, a connection that has been waiting for a request gives way to the newcomer, so that
 * silent clients cannot lock others out. If all are at work, the newcomer takes one of a few spare
 * places, just to be told so. With those full too, clients wait in the kernel's backlog. */
#include "http/server_private.h"

#include "base/log.h"
#include "telemetry/metrics.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>

enum {
    RESERVED_DESCRIPTORS = 512, /* for the process's own calls, and its other server */
    MAX_SPARE_CONNECTIONS = 64,
    MAX_HANDSHAKES = 2048 /* OpenSSL holds about 48 KiB for each, from its first byte */
};

static const Millis ACCEPT_PAUSE = 100;
static const Millis HANDSHAKE_GIVES_WAY_AFTER = 3 * SECOND;

static Metric open_connections = {.name = "hotpool_http_connections",
                                  .help = "Open connections of clients.",
                                  .type = METRIC_GAUGE,
                                  .labels = {"server"}};

/* Only for on_accept_error(), which libevent gives no context of ours. */
typedef struct Listening {
    struct Listening *next;
    HttpServer *server;
} Listening;

static Listening *listenings;

static Listening *listening_of(const struct evconnlistener *listener) {
    Listening *listening = listenings;
    while (listening->server->listener != listener)
        listening = listening->next;
    return listening;
}

static size_t raise_descriptor_limit(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static void fit_to_descriptors(HttpServer *server) {
    size_t limit = raise_descriptor_limit();
    size_t room = limit - smaller(RESERVED_DESCRIPTORS, limit / 2);
    size_t *cap = &server->options.max_connections;
    server->spare_connections = smaller(MAX_SPARE_CONNECTIONS, smaller(*cap, room) / 4 + 1);
    if (*cap <= room - server->spare_connections)
        return;
    *cap = room - server->spare_connections;
    AUTO(free) char *connections = text_format("%zu", *cap);
    LOG_WARN("the limit on open files lowers the cap on connections", "server",
             server->options.name, "connections", connections);
}

static bool has_many_handshakes(const HttpServer *server) {
    return server->tls &&
           server->phases[PHASE_ACCEPTED].count + server->phases[PHASE_READING].count >=
               MAX_HANDSHAKES;
}

static void close_stalled_handshakes(HttpServer *server) {
    const PhaseQueue *reading = &server->phases[PHASE_READING];
    while (reading->oldest && clock_steady() - reading->oldest->since >= HANDSHAKE_GIVES_WAY_AFTER)
        connection_close(reading->oldest);
}

static bool has_place(const HttpServer *server) {
    return !has_many_handshakes(server) &&
           server->connection_count < server->options.max_connections + server->spare_connections;
}

static void pause_accepting(HttpServer *server) {
    evconnlistener_disable(server->listener);
    timer_start(server->resume_accepting,
                millis_min(ACCEPT_PAUSE, server->options.gives_way_after));
}

static bool close_one_unused(HttpServer *server) {
    static const Phase UNUSED[] = {PHASE_LINGERING, PHASE_READING, PHASE_IDLE};
    for (size_t i = 0; i < COUNT_OF(UNUSED); i++) {
        Connection *oldest = server->phases[UNUSED[i]].oldest;
        if (oldest && clock_steady() - oldest->since >= server->options.gives_way_after) {
            connection_close(oldest);
            return true;
        }
    }
    return false;
}

/* Returns whether the connections are within the cap. */
static bool make_room(HttpServer *server) {
    while (server->connection_count > server->options.max_connections)
        if (!close_one_unused(server))
            return false;
    return true;
}

static void resume_accepting(void *context) {
    HttpServer *server = context;
    if (has_many_handshakes(server))
        close_stalled_handshakes(server);
    make_room(server);
    if (has_place(server))
        evconnlistener_enable(server->listener);
    else
        pause_accepting(server);
}

/* Out of descriptors, the socket stays readable, and libevent would try again without end. */
static void on_accept_error(struct evconnlistener *listener, void *unused) {
    (void)unused;
    static Millis quiet_until;
    const char *cause = strerror(errno);
    HttpServer *server = listening_of(listener)->server;
    if (clock_steady() >= quiet_until) {
        LOG_WARN("cannot accept connections", "server", server->options.name, "error", cause);
        quiet_until = clock_steady() + MINUTE;
    }
    pause_accepting(server);
}

static void set_connection_count(HttpServer *server, size_t count) {
    server->connection_count = count;
    metric_set(&open_connections, LABELS(server->options.name), (double)count);
}

static struct bufferevent *on_accept(struct event_base *base, void *context) {
    (void)base;
    HttpServer *server = context;
    set_connection_count(server, server->connection_count + 1);
    if (!has_place(server))
        pause_accepting(server);
    return connection_new(server);
}

void http_server_admit(HttpServer *server, Connection *connection) {
    /* Those accepted after this one do not count against it. */
    connection->surplus =
        !make_room(server) && HASH_COUNT(server->connections) > server->options.max_connections;
}

void http_server_count_closed(HttpServer *server) {
    set_connection_count(server, server->connection_count - 1);
    if (timer_running(server->resume_accepting))
        timer_start(server->resume_accepting, 0);
}

static struct evhttp *evhttp_for(HttpServer *server) {
    struct evhttp *evhttp = allocated(evhttp_new(loop_base()));
    evhttp_set_max_headers_size(evhttp, HTTP_MAX_HEADER);
    evhttp_set_max_body_size(evhttp, (ev_ssize_t)server->options.max_body);
    evhttp_set_allowed_methods(evhttp, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST |
                                           EVHTTP_REQ_PUT | EVHTTP_REQ_PATCH | EVHTTP_REQ_DELETE |
                                           EVHTTP_REQ_OPTIONS);
    evhttp_set_default_content_type(evhttp, NULL);
    evhttp_set_bevcb(evhttp, on_accept, server);
    evhttp_set_gencb(evhttp, connection_take_request, server);
    allocated(evhttp_bind_listener(evhttp, server->listener));
    evconnlistener_set_error_cb(server->listener, on_accept_error);
    return evhttp;
}

HttpServer *http_server_new(const HttpServerOptions *options, Error *error) {
    struct evconnlistener *listener = http_listener_new(options->listen, error);
    if (!listener)
        return NULL;

    HttpServer *server = NEW(HttpServer, .options = *options, .listener = listener);
    server->options.name = text_copy(options->name);
    server->options.listen = NULL;
    server->options.gives_way_after = options->gives_way_after ? options->gives_way_after : SECOND;
    server->tls = options->tls ? http_tls_new() : NULL;
    server->resume_accepting = timer_new(resume_accepting, server);
    server->evhttp = evhttp_for(server);
    http_phases_init(server);
    fit_to_descriptors(server);
    listenings = NEW(Listening, .next = listenings, .server = server);

    unsigned port;
    AUTO(free) char *address = http_listener_address(listener, &port);
    LOG_INFO("listening", "server", options->name, "address", address);
    return server;
}

void http_server_free(HttpServer *server) {
    if (!server)
        return;
    Listening *listening = listening_of(server->listener);
    LL_DELETE(listenings, listening);
    free(listening);

    while (server->phases[PHASE_ACCEPTED].oldest)
        connection_adopt(server->phases[PHASE_ACCEPTED].oldest);
    evhttp_free(server->evhttp);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        timer_free(server->phases[phase].timer);
    timer_free(server->resume_accepting);
    SSL_CTX_free(server->tls);
    free((char *)server->options.name);
    free(server);
}

unsigned http_server_port(const HttpServer *server) {
    unsigned port;
    free(http_listener_address(server->listener, &port));
    return port;
}

void http_server_drain(HttpServer *server) {
    server->draining = true;
}

size_t http_server_connections(const HttpServer *server) {
    return server->connection_count;
}

size_t http_server_busy(const HttpServer *server) {
    return server->phases[PHASE_HANDLING].count + server->phases[PHASE_STREAMING].count +
           server->phases[PHASE_WRITING].count;
}
