/* The product's own Kubernetes client, run inside the test while it waits. */
#pragma once

#include "kube/informer.h"

/* These last until the test ends. A NULL path is the administrator's kubeconfig. */
KubeClient *client_from(const char *kubeconfig);

/* A kubeconfig for the cluster, from the fields of its cluster and of its user in YAML's flow
 * style. NULL stands for the right CA and for the administrator's token. */
const char *kubeconfig_with(const char *cluster, const char *user);

typedef struct Outcome {
    bool done;
    KubeReply reply;
    KubeCall *call;
} Outcome;

/* A call about ConfigMaps in the test's namespace, unless it says otherwise. */
#define KUBE_START(client, ...) outcome_start(client, (KubeRequest){__VA_ARGS__})
#define KUBE(client, ...) outcome_wait(KUBE_START(client, __VA_ARGS__))
Outcome *outcome_start(KubeClient *client, KubeRequest request);
const KubeReply *outcome_wait(Outcome *outcome);

/* An informer on the ConfigMaps labelled `mirrored`, whose values are their `data.value`. */
typedef struct Mirror {
    Informer *informer;
    size_t size, updates, lists;
} Mirror;

Mirror *mirror_start(KubeClient *client);
const char *mirror_value(const Mirror *mirror, const char *name);

/* Creates or changes such a ConfigMap. */
void mirrored_put(const char *name, const char *value);
