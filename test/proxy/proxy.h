/* The parts of the fault proxy; main.c describes what it does. */
#pragma once

#include "base/collections.h"
#include "base/json.h"
#include "kube/credential_provider.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <stdio.h>

typedef struct ProxyConnection ProxyConnection;

/* One call on its way through. It outlives its connection, unless it is a watch. */
typedef struct Relay {
    struct Proxy *proxy;
    ProxyConnection *connection; /* NULL once the client has left */
    char *method, *type;
    Json *facts; /* as recorded: {at, verb, resource, url, body, fault} */
    Json *fault; /* the one that it met on arrival, or NULL */
    bool is_watch, forwarded, silenced;
    HttpCall *upstream;
    struct Piece *pieces; /* of a watch's answer, yet to be sent */
    Timer *timer;
    struct Relay *prev, *next;
} Relay;

typedef struct Proxy {
    KubeConfig *config;
    CredentialProvider *credentials;
    FILE *record;
    Json *faults;
    Relay *relays;
} Proxy;

void connection_open(Proxy *proxy, evutil_socket_t socket);

/* Every answer is chunked, and a chunk has at most `split` bytes unless that is 0. These accept
 * NULL for a client that has left. */
void connection_begin(ProxyConnection *connection, int status, int64_t retry_after);
void connection_send(ProxyConnection *connection, const char *data, size_t size, int64_t split);
void connection_end(ProxyConnection *connection);
void connection_close(ProxyConnection *connection);

/* Takes the client's bufferevent over. */
void tunnel_open(struct bufferevent *client, const char *address);

Relay *relay_start(Proxy *proxy, ProxyConnection *connection, const char *method, const char *url,
                   const char *type, const char *body);
void relay_abandon(Relay *relay);

/* Applies expire, silence or sever to an open watch. */
void relay_strike(Relay *relay, Json *fault);

Json *facts_of(const char *method, const char *url, const char *body);
bool fault_is(Json *fault, const char *kind);

/* The first fault that matches the call, with one of its times used up. */
Json *faults_take(Proxy *proxy, Json *facts);

/* The first fault of that kind that matches the call, among those that apply to all. */
Json *faults_standing(const Proxy *proxy, Json *facts, const char *kind);

/* Serves /faults. Returns the number of watches struck, or -1 for a bad request. */
int faults_control(Proxy *proxy, const char *method, const char *body);
