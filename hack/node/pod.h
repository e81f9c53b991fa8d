#pragma once

#include "kube/client.h"

typedef struct Node {
    KubeClient *client;
    const char *programs;
    const char *logs;
    bool empty; /* every image behaves as stand-in/empty, except the other stand-ins */
} Node;

/* An informer's handlers, whose context is the Node. They see a pod from binding to deletion. */
void *pod_updated(void *value, Json *object, void *context);
void pod_removed(void *value, void *context);
