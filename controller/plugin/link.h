/* The way to a shim from outside the cluster: an address, a CA and a token, kept in working order.
 */
#pragma once

#include "plugin/port_forward.h"
#include "plugin/terminal.h"

extern const Flag LINK_FLAGS[];

typedef struct Link {
    const Scope *scope;
    const char *server; /* NULL for a port-forward */
    PortForward forward;
    unsigned generation; /* of the tunnel */
    char *url;
    char *ca;
    char *server_name;
    char *account_namespace, *account; /* NULL if no token is sent */
    char *authorization;
    Millis token_at; /* on the steady clock */
    bool reached;    /* a shim has answered at least once */
} Link;

/* Ends the process if LINK_FLAGS were given wrongly. `namespace` is where to look for the CA. */
Link *link_new(const Scope *scope, const Command *command, const char *namespace, Error *error);
void link_free(Link *link);
DEFINE_AUTO(Link, link_free)

/* Gets a token and opens the tunnel, if either is due. Call it before each call. */
bool link_prepare(Link *link, Error *error);

/* Notes that a call of this generation got no answer. The next tunnel may lead to another shim. */
void link_note_break(Link *link, unsigned generation);

/* Notes that the token was refused. */
void link_note_stale_token(Link *link);
