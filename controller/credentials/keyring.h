/* The signing keys: the current one, and the earlier ones that workers still trust.
 *
 * A worker trusts the one key that it was created with, so that key has to outlive its replacement.
 * The leader therefore copies each key into a second Secret, the keyring, as soon as it sees it,
 * and removes it there when it is neither current nor trusted. Every server reads both Secrets. */
#pragma once

#include "base/loop.h"
#include "credentials/key_set.h"
#include "kube/client.h"

typedef struct Keyring Keyring;

/* `changed` runs when both Secrets have first been listed, and whenever the current key is
 * replaced. */
Keyring *keyring_new(KubeClient *client, const char *namespace, Callback *changed, void *context);
void keyring_free(Keyring *keyring);

bool keyring_synced(const Keyring *keyring);

/* The latest valid key, even if its Secret has gone or gone bad since; NULL until there is one.
 * Do not keep a key's pointer past this turn of the loop. */
const TokenKey *keyring_key(const Keyring *keyring);

/* The key with this id. If it is lost, any other, which still serves a worker that ignores tokens.
 * NULL only if the keyring is empty. */
const TokenKey *keyring_key_for(const Keyring *keyring, const TokenKeyId *id);
bool keyring_is_empty(const Keyring *keyring);

/* For the leader: keeps the keyring's Secret up to date, until it is stopped. `is_trusted` speaks
 * for the workers in `worker_namespace`, or in all namespaces if that is NULL. */
void keyring_start_saving(Keyring *keyring, const char *worker_namespace, KeyFilter *is_trusted,
                          void *context);
void keyring_stop_saving(Keyring *keyring);
