/* Private to kube/: the credential in use, kept fresh from its files or its plugin. */
#pragma once

#include "base/loop.h"
#include "http/client.h"
#include "kube/config.h"

typedef struct CredentialProvider CredentialProvider;

typedef struct Credential {
    const char *header; /* Authorization, or NULL */
    HttpTransport transport;
    unsigned serial;
} Credential;

/* Runs when a renewal ends. `failure` is NULL if there is a credential to use now. */
typedef void CredentialRefreshed(const char *failure, void *context);

/* `config` must outlive it. */
CredentialProvider *credential_provider_new(KubeConfig *config, CredentialRefreshed *refreshed,
                                            void *context);
void credential_provider_free(CredentialProvider *provider);

/* The credential is valid until the loop's next turn. Returns false if there is none yet;
 * `refreshed` runs when that has changed. */
bool credential_provider_get(CredentialProvider *provider, Credential *credential);

/* Reports that the server answered 401 to a credential. Returns whether a refresh could yield
 * another. */
bool credential_provider_invalidate(CredentialProvider *provider, unsigned serial);
