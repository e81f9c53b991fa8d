/* What the files of the HTTP server share. */
#pragma once

#include "base/collections.h"
#include "http/server.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <openssl/ssl.h>

/* evhttp knows no deadline but one for silence, so we keep our own. Each phase of a connection has
 * one time limit, which makes the phase's connections a queue in order of expiry: a change of phase
 * is two list operations, and one timer serves the whole queue. */
typedef enum Phase {
    PHASE_ACCEPTED,  /* evhttp is still setting it up */
    PHASE_IDLE,      /* between requests */
    PHASE_READING,   /* a handshake or a request is arriving */
    PHASE_HANDLING,  /* the handler has yet to answer */
    PHASE_STREAMING, /* its limit is the time between two comments */
    PHASE_WRITING,   /* a complete answer is going out */
    PHASE_DOOMED,    /* to be refused or closed, as soon as evhttp is off the stack */
    PHASE_LINGERING, /* refused; what it still sends is dropped, lest a reset destroy the answer */
    PHASE_COUNT
} Phase;

typedef enum HttpRefusal {
    HTTP_REFUSAL_NONE,
    HTTP_REFUSAL_MALFORMED,
    HTTP_REFUSAL_METHOD,
    HTTP_REFUSAL_HEADER_SIZE,
    HTTP_REFUSAL_BODY_SIZE,
    HTTP_REFUSAL_SLOW,
    HTTP_REFUSAL_CONNECTIONS,
    HTTP_REFUSAL_MEMORY,
} HttpRefusal;

typedef struct Connection {
    UT_hash_handle hh; /* by `evhttp` */
    struct Connection *prev, *next;
    HttpServer *server;
    struct bufferevent *stream;
    struct evhttp_connection *evhttp;
    struct evhttp_request *request; /* from its arrival until it is answered */
    HttpExchange *exchange;
    Phase phase;
    HttpRefusal refusal; /* of a doomed connection */
    Millis since;        /* when it entered the phase */
    size_t received;     /* bytes, since the last answer */
    size_t cost;         /* roughly the memory that those take */
    bool surplus;        /* accepted beyond the cap, only to be told so */
    bool stalled;        /* nothing has gone out since the last comment */
} Connection;

typedef struct PhaseQueue {
    Connection *oldest;
    size_t count;
    Timer *timer;
} PhaseQueue;

struct HttpServer {
    HttpServerOptions options; /* owns the name, and has no `listen` */
    struct evhttp *evhttp;
    struct evconnlistener *listener;
    SSL_CTX *tls;
    Timer *resume_accepting;
    Connection *connections;
    Connection *last_flushed;
    size_t connection_count;
    size_t spare_connections;
    size_t excess_cost; /* what requests take beyond their allowance */
    PhaseQueue phases[PHASE_COUNT];
    bool draining;
};

/* server.c */
void http_server_admit(HttpServer *server, Connection *connection);
void http_server_count_closed(HttpServer *server);

/* server_listen.c */
struct evconnlistener *http_listener_new(const char *listen, Error *error);
char *http_listener_address(struct evconnlistener *listener, unsigned *port);

/* server_tls.c */
SSL_CTX *http_tls_new(void);
struct bufferevent *http_tls_stream(SSL_CTX *tls);
void http_tls_say_goodbye(struct bufferevent *stream);

/* server_phase.c */
void http_phases_init(HttpServer *server);
void connection_enter(Connection *connection, Phase phase);
void connection_leave_phase(Connection *connection);
void connection_doom(Connection *connection, HttpRefusal refusal);

/* server_connection.c */
struct bufferevent *connection_new(HttpServer *server);
void connection_adopt(Connection *connection);
void connection_close(Connection *connection);
void connection_take_request(struct evhttp_request *request, void *context);

/* server_output.c */
struct evbuffer *connection_output(const Connection *connection);
void connection_flush(Connection *connection);

/* server_refusal.c */
const char *http_status_phrase(int status);
void connection_refuse(Connection *connection);

/* server_exchange.c */
void exchange_begin(Connection *connection);
void exchange_abandon(HttpExchange *exchange);
void exchange_send_comment(HttpExchange *exchange);
