/* The server's side of TLS, on non-blocking sockets. */
#pragma once

#include "base/error.h"

#include <openssl/ssl.h>

/* Without a certificate, so every handshake fails. */
SSL_CTX *tls_context_new(void);

/* From a chain and its key in PEM; NULL if they cannot be used. */
SSL_CTX *tls_context_with_certificate(const char *chain, const char *key, Error *error);

/* The handshake takes place within the first reads. The session keeps its context alive. */
SSL *tls_accept(SSL_CTX *context, int socket);

/* Like recv() and send(). After EAGAIN, SSL_want_write() tells which way the session is blocked.
 * A read of at least 16 KiB takes a whole record, and so leaves no input that polling would miss.
 */
ssize_t tls_read(SSL *session, char *data, size_t size);
ssize_t tls_write(SSL *session, const char *data, size_t size);

void tls_send_close_notify(SSL *session);
