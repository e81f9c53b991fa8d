#include "credentials/key_set.h"

#include <string.h>

#define BLOCK_START "-----BEGIN "

void key_set_clear(KeySet *set) {
    for (size_t i = 0; i < set->count; i++)
        token_key_free(set->keys[i]);
    free(set->keys);
    *set = (KeySet){0};
}

const TokenKey *key_set_find(const KeySet *set, const TokenKeyId *id) {
    for (size_t i = 0; i < set->count; i++)
        if (text_equal(token_key_id(set->keys[i])->text, id->text))
            return set->keys[i];
    return NULL;
}

bool key_set_add_pem(KeySet *set, const char *pem, Error *error) {
    bool all_valid = true;
    for (const char *block = strstr(pem, BLOCK_START); block;
         block = strstr(block + 1, BLOCK_START)) {
        AUTO(token_key_free) TokenKey *key = token_key_from_private_pem(block, error);
        all_valid = all_valid && key;
        if (key && !key_set_find(set, token_key_id(key))) {
            set->keys = memory_resize(set->keys, set->count + 1, sizeof(TokenKey *));
            set->keys[set->count++] = TAKE(key);
        }
    }
    return all_valid;
}

char *key_set_pem(const KeySet *set, KeyFilter *keep, void *context) {
    char *pem = text_copy("");
    for (size_t i = 0; i < set->count; i++) {
        if (!keep(token_key_id(set->keys[i]), context))
            continue;
        AUTO(free) char *before = pem;
        AUTO(free) char *block = token_key_private_pem(set->keys[i]);
        pem = text_format("%s%s", before, block);
    }
    return pem;
}
