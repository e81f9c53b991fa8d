/* One Secret or ConfigMap, followed and written by name. It needs only the verbs list, watch, patch
 * and create, and each of its calls can be confined by `resourceNames`. */
#pragma once

#include "base/loop.h"
#include "kube/client.h"

#define SIGNING_KEY_SECRET "hotpool-signing-key"
#define SERVING_SECRET "hotpool-shim-tls"
#define AUTHORITY_SECRET "hotpool-ca"
#define AUTHORITY_CONFIG_MAP "hotpool-ca"

#define SIGNING_KEY_ENTRY "key.pem"
#define CERTIFICATE_ENTRY "tls.crt"
#define CERTIFICATE_KEY_ENTRY "tls.key"
#define AUTHORITY_ENTRY "ca.crt"

/* Holds the hash of the certificate that hotpool wrote. A plain mark of ownership would outlive
 * the day on which someone puts a certificate of their own into the same Secret. */
#define ISSUED_ANNOTATION "hotpool.dev/issued"

typedef struct Stored Stored;

/* `changed` runs after the first look, after each change, and when a write is over or is due to be
 * tried again. It may free the object. */
Stored *stored_new(KubeClient *client, const KubeResource *resource, const char *namespace,
                   const char *name, Callback *changed, void *context);
void stored_free(Stored *stored);

/* Whether it has been looked for, and no write is in flight or backing off. */
bool stored_settled(const Stored *stored);
bool stored_exists(const Stored *stored);
bool stored_namespace_gone(const Stored *stored);

/* Whether its certificate is the one that hotpool wrote. */
bool stored_is_issued(const Stored *stored);

/* The decoded text of an entry, or NULL. */
const char *stored_text(const Stored *stored, const char *entry);

/* Sets the entries, an object of strings that is taken over. The write fails unless the object is
 * still as it was last seen, or is still missing. */
void stored_write(Stored *stored, Json *entries);
