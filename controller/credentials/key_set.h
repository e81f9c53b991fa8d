/* A small set of signing keys, and its text: their private PEM blocks, one after another. */
#pragma once

#include "credentials/token.h"

/* Starts zeroed. Keys stay in the order in which they were added. */
typedef struct KeySet {
    TokenKey **keys;
    size_t count;
} KeySet;

void key_set_clear(KeySet *set);

const TokenKey *key_set_find(const KeySet *set, const TokenKeyId *id);

/* Adds the keys that the set lacks. Returns false if a block is not a key; the others are added. */
bool key_set_add_pem(KeySet *set, const char *pem, Error *error);

typedef bool KeyFilter(const TokenKeyId *id, void *context);

/* The text of the keys for which `keep` is true. */
char *key_set_pem(const KeySet *set, KeyFilter *keep, void *context);
