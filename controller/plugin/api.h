/* Blocking calls to the Kubernetes API. */
#pragma once

#include "kube/client.h"

typedef struct ApiAnswer {
    KubeOutcome outcome;
    Json *object; /* the caller's to free; NULL unless the outcome is KUBE_OK */
} ApiAnswer;

/* Sets the error unless the outcome is KUBE_OK. A signal that is noted meanwhile ends the wait. */
ApiAnswer api_call(KubeClient *kube, KubeRequest request, Error *error);
ApiAnswer api_get(KubeClient *kube, const KubeResource *resource, const char *namespace,
                  const char *name, Error *error);

/* The same for an org, with an error that says where it was looked for. */
Json *api_get_org(KubeClient *kube, const char *namespace, const char *name, Error *error);

typedef struct ApiList {
    const KubeResource *resource;
    const char *namespace; /* NULL means all */
    const char *labels;    /* selectors; optional */
    const char *fields;
    void (*item)(Json *object, void *context);
    void *context;
} ApiList;

/* Streams the items, so that a long list takes no memory. */
bool api_list(KubeClient *kube, const ApiList *list, Error *error);
