/* Private to kube/: tokens, certificates and keys, given inline or in files. */
#pragma once

#include "base/error.h"

typedef struct DataOrFile {
    char *text; /* NULL if there is none */
    char *path; /* where the text comes from, if not inline */
} DataOrFile;

/* Reads the file again, if there is one. A failure leaves the text as it was. */
bool data_or_file_reload(DataOrFile *source, Error *error);
void data_or_file_clear(DataOrFile *source);

/* The whole of a small file, with a NUL after it. `size` may be NULL. */
char *read_small_file(const char *path, size_t *size, Error *error);

/* "Authorization: Bearer ...", without any white space around the token. */
char *bearer_header_new(const char *token, Error *error);

bool check_ca_pem(const char *pem, Error *error);

/* Whether both are PEM and belong together, or both are NULL. */
bool check_key_pair_pem(const char *certificate, const char *key, Error *error);
