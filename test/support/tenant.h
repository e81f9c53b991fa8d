/* Tenants' applications: service accounts, their tokens, and a shim that checks them. */
#pragma once

#include "support/call.h"
#include "support/servers.h"

/* Like shim_start(), with `--auth kubernetes` in place of any flags. */
Server *guarded_shim_start(const ServerOptions *options);

/* Makes an account that may do everything with the org of the same name, and returns its token. */
const char *tenant_create(const char *name);

/* The same with one rule of the test's own: `"'resources': ['orgs/ready'], 'verbs': ['get']"`. */
const char *tenant_create_with(const char *name, const char *rule);

/* Another token of the account; for the API server itself if `audience` is NULL. */
const char *tenant_token(const char *name, const char *audience);

/* Deletes the account's binding, and returns once the API server knows. */
void tenant_revoke(const char *name);

/* A token with some claims changed, signed again with the local cluster's key. */
const char *token_altered(const char *token, const char *claims);

/* Starts a call without a body. */
Call *call_as(const char *token, const Server *shim, const char *method, const char *org,
              const char *path);

/* The status of GET /ready. */
int ready_status_as(const char *token, const Server *shim, const char *org);
