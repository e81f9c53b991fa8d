/* A `kubectl port-forward` from a port of 127.0.0.1. */
#pragma once

#include "plugin/child.h"
#include "plugin/plugin.h"

typedef struct PortForward {
    ChildProcess kubectl;
    unsigned port; /* 0 has a free one picked */
} PortForward;

/* Starts kubectl unless it is running. `target` is "service/NAME" or "pod/NAME". */
bool port_forward_open(PortForward *forward, const Scope *scope, const char *namespace,
                       const char *target, const char *remote_port, Error *error);
void port_forward_close(PortForward *forward);
