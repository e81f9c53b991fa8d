/* Private to kube/: the credential in use, kept fresh from its files or its plugin. */
#pragma once

#include "base/loop.h"
#include "http/client.h"
#include "kube/config.h"

typedef struct Identity Identity;

typedef struct Credential {
    const char *header; /* Authorization, or NULL */
    HttpTransport transport;
    unsigned serial;
} Credential;

/* Runs when a renewal ends. `failure` is NULL if there is a credential to use now. */
typedef void IdentitySettled(const char *failure, void *context);

/* `config` must outlive it. */
Identity *identity_new(KubeConfig *config, IdentitySettled *settled, void *context);
void identity_free(Identity *identity);

/* Valid until the loop's next turn. If it returns false, `settled` will run. */
bool identity_credential(Identity *identity, Credential *credential);

/* Notes that the server refused a credential. Returns whether another may be had. */
bool identity_refused(Identity *identity, unsigned serial);
