/* Which signing key each worker trusts. */
#include "fleet/fleet_private.h"

const TokenKey *fleet_worker_key(const Fleet *fleet, const Worker *worker) {
    return keyring_key_for(fleet->keyring, &worker->key_id);
}

bool fleet_can_sign(const Fleet *fleet) {
    return !keyring_is_empty(fleet->keyring);
}

typedef struct KeyUsers {
    const TokenKeyId *id;
    size_t count;
} KeyUsers;

static void count_user(const Worker *worker, void *context) {
    KeyUsers *users = context;
    users->count += text_equal(worker->key_id.text, users->id->text);
}

static bool is_trusted(const TokenKeyId *id, void *context) {
    const Fleet *fleet = context;
    KeyUsers users = {id, 0};
    fleet_tables_visit_workers(&fleet->tables, count_user, &users);
    return users.count > 0;
}

void fleet_start_saving_keys(Fleet *fleet, const char *namespace) {
    keyring_start_saving(fleet->keyring, namespace, is_trusted, fleet);
}

void fleet_stop_saving_keys(Fleet *fleet) {
    keyring_stop_saving(fleet->keyring);
}
