/* Listening sockets. An address is HOST:PORT; an empty host is every address, and port 0 is a free
 * port. */
#pragma once

#include "base/error.h"

/* Tells whether the address is well-formed, and whether only this machine can reach it. */
bool listen_address_check(const char *address, bool *loopback, Error *error);

/* A non-blocking socket, or -1. */
int listen_socket_open(const char *address, Error *error);

/* The address that the socket is bound to, on the heap. */
char *listen_socket_address(int socket, unsigned *port);
