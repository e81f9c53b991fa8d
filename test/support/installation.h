/* The shipped manifests on a private cluster, and servers that run with the rights they give. */
#pragma once

#include "support/servers.h"

/* Applies manifests/. Nothing acts on its Deployments. */
void installation_apply(void);

/* These take "hotpool-controller" or "hotpool-shim". */
const char *installation_token(const char *account);
const ServerOptions *installation_options(const char *account);
