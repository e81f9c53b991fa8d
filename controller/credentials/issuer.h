/* Run by the leader: creates the signing key and the serving certificate unless the installer
 * supplies them, renews what it created, and publishes the CA. */
#pragma once

#include "kube/client.h"

typedef struct Issuer Issuer;

/* Works until it is freed. */
Issuer *issuer_new(KubeClient *client, const char *system_namespace);
void issuer_free(Issuer *issuer);

/* Keeps the CA's ConfigMap in this namespace too. It is cheap to repeat. */
void issuer_publish_in(Issuer *issuer, const char *namespace);

/* Stops watching that ConfigMap, and leaves it as it is. */
void issuer_stop_publishing_in(Issuer *issuer, const char *namespace);
