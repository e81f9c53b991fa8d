/* Where the API server is, and who we are to it. */
#pragma once

#include "base/error.h"

typedef struct KubeConfig KubeConfig;

/* Reads `path` if given, else the files in $KUBECONFIG, else the pod's service account, else
 * ~/.kube/config. A NULL `context` means the current one. */
KubeConfig *kube_config_load(const char *path, const char *context, Error *error);
void kube_config_free(KubeConfig *config);
DEFINE_AUTO(KubeConfig, kube_config_free)

const char *kube_config_server(const KubeConfig *config);

/* The context's namespace or the pod's own; NULL if there is none. */
const char *kube_config_namespace(const KubeConfig *config);

bool kube_config_in_cluster(const KubeConfig *config);
