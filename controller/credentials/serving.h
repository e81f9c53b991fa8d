/* Keeps a server's certificate in step with the shim's TLS Secret. */
#pragma once

#include "http/server.h"
#include "kube/client.h"

typedef struct ServingCertificate ServingCertificate;

ServingCertificate *serving_certificate_new(KubeClient *client, const char *namespace,
                                            HttpServer *server);
void serving_certificate_free(ServingCertificate *serving);

/* Whether the server has a certificate yet. */
bool serving_certificate_loaded(const ServingCertificate *serving);
