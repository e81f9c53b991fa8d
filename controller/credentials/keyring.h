/* Follows the signing key's Secret. */
#pragma once

#include "base/loop.h"
#include "credentials/token.h"
#include "kube/client.h"

typedef struct Keyring Keyring;

/* `changed` runs when the Secret has first been looked for, and whenever the key is replaced. */
Keyring *keyring_new(KubeClient *client, const char *namespace, Callback *changed, void *context);
void keyring_free(Keyring *keyring);

bool keyring_synced(const Keyring *keyring);

/* The latest valid key, even if its Secret has gone or gone bad since; NULL until there is one.
 * Do not keep the pointer past this turn of the loop. */
const TokenKey *keyring_key(const Keyring *keyring);
