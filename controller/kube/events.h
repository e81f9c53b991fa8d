/* Kubernetes Events, as `kubectl describe` shows them. */
#pragma once

#include "kube/client.h"

extern const KubeResource KUBE_EVENTS;

typedef struct EventRecorder EventRecorder;

typedef struct KubeEvent {
    const char *api_version; /* these five name the object that the event is about */
    const char *kind;
    const char *namespace;
    const char *name;
    const char *uid;
    bool warning;
    const char *reason;
    const char *message;
} KubeEvent;

EventRecorder *event_recorder_new(KubeClient *client, const char *component);
void event_recorder_free(EventRecorder *recorder);

/* Returns at once. Repeats of an object's reason become one Event with a count and the latest
 * message, written at a bounded rate; under a flood, events are dropped. */
void event_record(EventRecorder *recorder, const KubeEvent *event);
