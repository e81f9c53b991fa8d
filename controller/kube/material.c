#include "kube/material.h"

#include <ctype.h>
#include <errno.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_FILE_MIB = 8,
    READ_SIZE = 4096,
};

DEFINE_AUTO(FILE, fclose)
DEFINE_AUTO(BIO, BIO_free)
DEFINE_AUTO(X509, X509_free)
DEFINE_AUTO(EVP_PKEY, EVP_PKEY_free)

char *material_read_file(const char *path, size_t *size, Error *error) {
    AUTO(fclose) FILE *file = fopen(path, "re");
    AUTO(free) char *text = NULL;
    size_t length = 0;
    while (file && !ferror(file) && length <= (size_t)MAX_FILE_MIB << 20) {
        text = memory_resize(text, length + READ_SIZE + 1, 1);
        length += fread(text + length, 1, READ_SIZE, file);
        if (feof(file)) {
            text[length] = '\0';
            if (size)
                *size = length;
            return TAKE(text);
        }
    }
    if (file && !ferror(file))
        TEXT_PRINT(error->message, "%s is larger than %d MiB", path, MAX_FILE_MIB);
    else
        TEXT_PRINT(error->message, "cannot read %s: %s", path, strerror(errno));
    return NULL;
}

bool material_reload(Material *material, Error *error) {
    if (!material->path)
        return true;
    AUTO(free) char *text = material_read_file(material->path, NULL, error);
    if (!text)
        return false;
    const char *after_mark = text_after(text, "\xEF\xBB\xBF");
    text_replace(&material->text, after_mark ? after_mark : text);
    return true;
}

void material_clear(Material *material) {
    free(TAKE(material->text));
    free(TAKE(material->path));
}

char *material_bearer_header(const char *token, Error *error) {
    static const char SPACE[] = " \t\r\n";
    token += strspn(token, SPACE);
    int length = 0;
    while (isgraph((unsigned char)token[length]))
        length++;
    if (length > 0 && token[(size_t)length + strspn(token + length, SPACE)] == '\0')
        return text_format("Authorization: Bearer %.*s", length, token);
    TEXT_SET(error->message, *token ? "the token holds a space or a character that is not ASCII"
                                    : "the token is empty");
    return NULL;
}

/* With a password given, OpenSSL never asks the terminal for one. */
static char no_password[] = "";

static X509 *read_certificate(const char *pem) {
    AUTO(BIO_free) BIO *input = allocated(BIO_new_mem_buf(pem, -1));
    X509 *certificate = PEM_read_bio_X509(input, NULL, NULL, no_password);
    ERR_clear_error();
    return certificate;
}

bool material_check_ca(const char *pem, Error *error) {
    AUTO(X509_free) X509 *certificate = read_certificate(pem);
    return certificate || FAIL(error, "the certificate authority is not a PEM certificate");
}

bool material_check_pair(const char *certificate, const char *key, Error *error) {
    if (!certificate || !key)
        return certificate == key || FAIL(error, "a client certificate and its key go together");
    AUTO(X509_free) X509 *parsed = read_certificate(certificate);
    if (!parsed)
        return FAIL(error, "the client certificate is not a PEM certificate");
    AUTO(BIO_free) BIO *input = allocated(BIO_new_mem_buf(key, -1));
    AUTO(EVP_PKEY_free) EVP_PKEY *secret = PEM_read_bio_PrivateKey(input, NULL, NULL, no_password);
    bool matches = secret && X509_check_private_key(parsed, secret);
    ERR_clear_error();
    return matches || FAIL(error, secret ? "the client key does not match the client certificate"
                                         : "the client key is not an unencrypted PEM key");
}
