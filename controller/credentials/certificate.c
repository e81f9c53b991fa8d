#include "credentials/certificate.h"

#include <openssl/ec.h>
#include <openssl/x509v3.h>
#include <time.h>

#define SERVICE "hotpool-shim"

enum {
    SERIAL_BITS = 127
};

typedef struct Extension {
    int id;
    const char *value; /* NULL ends a list */
} Extension;

DEFINE_AUTO(BIGNUM, BN_free)
DEFINE_AUTO(X509_EXTENSION, X509_EXTENSION_free)

KeyPair *key_pair_from_pem(const char *chain, const char *key, Error *error) {
    AUTO(certificates_free) Certificates *certificates = pem_read_certificates(chain, error);
    if (!certificates)
        return NULL;
    AUTO(key_pair_free)
    KeyPair *pair = NEW(KeyPair, .certificate = sk_X509_shift(certificates),
                        .key = pem_read_private_key(key, error));
    if (!pair->key)
        return NULL;
    if (X509_check_private_key(pair->certificate, pair->key) == 1)
        return TAKE(pair);
    TEXT_PRINT(error->message, "the key does not belong to the certificate: %s",
               openssl_take_error());
    return NULL;
}

void key_pair_free(KeyPair *pair) {
    if (!pair)
        return;
    X509_free(pair->certificate);
    EVP_PKEY_free(pair->key);
    free(pair);
}

static bool fill_in(X509 *certificate, const char *name, EVP_PKEY *key, Validity validity) {
    AUTO(BN_free) BIGNUM *serial = allocated(BN_new());
    return X509_set_version(certificate, X509_VERSION_3) &&
           BN_rand(serial, SERIAL_BITS, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
           BN_to_ASN1_INTEGER(serial, X509_get_serialNumber(certificate)) &&
           ASN1_TIME_set(X509_getm_notBefore(certificate), validity.from / SECOND) &&
           ASN1_TIME_set(X509_getm_notAfter(certificate), validity.until / SECOND) &&
           X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName,
                                      MBSTRING_ASC, (const unsigned char *)name, -1, -1, 0) &&
           X509_set_pubkey(certificate, key);
}

static bool extend(X509 *certificate, X509 *issuer, const Extension extensions[]) {
    X509V3_CTX context = {0};
    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    for (; extensions->value; extensions++) {
        AUTO(X509_EXTENSION_free)
        X509_EXTENSION *extension =
            X509V3_EXT_nconf_nid(NULL, &context, extensions->id, extensions->value);
        if (!extension || !X509_add_ext(certificate, extension, -1))
            return false;
    }
    return true;
}

/* Takes the key over. Without an issuer, the certificate signs itself. */
static KeyPair *issue(const char *name, EVP_PKEY *key, const KeyPair *issuer, Validity validity,
                      const Extension extensions[]) {
    AUTO(key_pair_free)
    KeyPair *pair = NEW(KeyPair, .certificate = allocated(X509_new()), .key = key);
    X509 *certificate = pair->certificate;
    issuer = issuer ? issuer : pair;
    if (fill_in(certificate, name, key, validity) &&
        X509_set_issuer_name(certificate, X509_get_subject_name(issuer->certificate)) &&
        extend(certificate, issuer->certificate, extensions) &&
        X509_sign(certificate, issuer->key, NULL /* the key's own digest */) > 0)
        return TAKE(pair);
    return NULL;
}

static EVP_PKEY *key_new(void) {
    return allocated(EVP_EC_gen("P-256"));
}

KeyPair *key_pair_new_authority(const KeyPair *previous, Validity validity) {
    static const Extension EXTENSIONS[] = {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                                           {NID_key_usage, "critical,keyCertSign"},
                                           {NID_subject_key_identifier, "hash"},
                                           {0, NULL}};
    EVP_PKEY *key = previous ? allocated(EVP_PKEY_dup(previous->key)) : key_new();
    return allocated(issue("hotpool CA", key, NULL, validity, EXTENSIONS));
}

KeyPair *key_pair_new_serving(const KeyPair *authority, const char *namespace, Validity validity) {
    AUTO(free)
    char *names = text_format("DNS:" SERVICE ",DNS:" SERVICE ".%s,DNS:" SERVICE ".%s.svc,"
                              "DNS:" SERVICE ".%s.svc.cluster.local,"
                              "DNS:localhost,IP:127.0.0.1,IP:::1",
                              namespace, namespace, namespace);
    const Extension extensions[] = {{NID_basic_constraints, "critical,CA:FALSE"},
                                    {NID_key_usage, "critical,digitalSignature"},
                                    {NID_ext_key_usage, "serverAuth"},
                                    {NID_subject_alt_name, names},
                                    {NID_authority_key_identifier, "keyid,issuer"},
                                    {0, NULL}};
    return issue(SERVICE, key_new(), authority, validity, extensions);
}

static Millis instant_of(const ASN1_TIME *time) {
    struct tm utc = {0};
    return ASN1_TIME_to_tm(time, &utc) ? timegm(&utc) * SECOND : 0;
}

Validity certificate_validity(const X509 *certificate) {
    return (Validity){instant_of(X509_get0_notBefore(certificate)),
                      instant_of(X509_get0_notAfter(certificate))};
}

Millis certificate_renewal_time(const X509 *certificate) {
    Validity validity = certificate_validity(certificate);
    return validity.until - (validity.until - validity.from) / 3;
}
