/* Private to kube/: tokens, certificates and keys, given inline or in files. */
#pragma once

#include "base/error.h"

typedef struct Material {
    char *text; /* NULL if there is none */
    char *path; /* where the text comes from, if not inline */
} Material;

/* Reads the file again, if there is one. A failure leaves the text as it was. */
bool material_reload(Material *material, Error *error);
void material_clear(Material *material);

/* The whole of a small file, with a NUL after it. `size` may be NULL. */
char *material_read_file(const char *path, size_t *size, Error *error);

/* "Authorization: Bearer ...", without any white space around the token. */
char *material_bearer_header(const char *token, Error *error);

bool material_check_ca(const char *pem, Error *error);

/* Whether both are PEM and belong together, or both are NULL. */
bool material_check_pair(const char *certificate, const char *key, Error *error);
