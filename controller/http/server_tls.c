/* TLS for accepted connections. */
#include "http/server_private.h"

#include "base/pem.h"

#include <event2/bufferevent_ssl.h>
#include <openssl/err.h>

DEFINE_AUTO(SSL_CTX, SSL_CTX_free)

SSL_CTX *http_tls_new(void) {
    SSL_CTX *tls = allocated(SSL_CTX_new(TLS_server_method()));
    SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(tls, "ECDHE+AESGCM:ECDHE+CHACHA20");
    SSL_CTX_set_options(tls, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(tls, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_OFF); /* tickets cost us no memory */
    SSL_CTX_set_num_tickets(tls, 1);
    return tls;
}

static bool use_pair(SSL_CTX *tls, const char *chain, const char *key_pem, Error *error) {
    AUTO(certificates_free) Certificates *certificates = pem_read_certificates(chain, error);
    if (!certificates)
        return FAIL_WITHIN(error, "the certificate");
    AUTO(EVP_PKEY_free) EVP_PKEY *key = pem_read_private_key(key_pem, error);
    if (!key)
        return FAIL_WITHIN(error, "the certificate's key");
    AUTO(X509_free) X509 *leaf = sk_X509_shift(certificates);
    return SSL_CTX_use_cert_and_key(tls, leaf, key, certificates, 1) == 1 ||
           FAIL(error, "the certificate and its key cannot be used: %s", openssl_take_error());
}

bool http_server_set_certificate(HttpServer *server, const char *chain, const char *key,
                                 Error *error) {
    AUTO(SSL_CTX_free) SSL_CTX *tls = http_tls_new();
    if (!use_pair(tls, chain, key, error))
        return false;
    SSL_CTX_free(server->tls); /* open connections hold references to it */
    server->tls = TAKE(tls);
    return true;
}

/* Never NULL, for which evhttp would fall back to plain text. */
struct bufferevent *http_tls_stream(SSL_CTX *tls) {
    return allocated(bufferevent_openssl_socket_new(loop_base(), -1, allocated(SSL_new(tls)),
                                                    BUFFEREVENT_SSL_ACCEPTING,
                                                    BEV_OPT_CLOSE_ON_FREE));
}

void http_tls_say_goodbye(struct bufferevent *stream) {
    SSL *ssl = bufferevent_openssl_get_ssl(stream);
    if (ssl && SSL_is_init_finished(ssl) && !(SSL_get_shutdown(ssl) & SSL_SENT_SHUTDOWN))
        SSL_shutdown(ssl);
    ERR_clear_error(); /* a leftover would be taken for the failure of another connection */
}
