#pragma once

#include "base/json.h"

typedef struct Container Container;

/* The exit code is 128 plus the signal for a process that was killed. */
typedef void ContainerExited(int exit_code, void *context);

typedef struct ContainerOptions {
    Json *pod;
    const char *program;
    const char *ip;
    const char *logs; /* gets NAMESPACE/NAME.UID.log and .pid */
    ContainerExited *exited;
    void *context;
} ContainerOptions;

/* The pod's first container, as its spec has it. */
Json *container_spec(Json *pod);

/* Starts the pod's first container as a process that dies with this one. If it cannot run, it exits
 * with 127 and its log says why. */
Container *container_start(const ContainerOptions *options);

void container_signal(const Container *container, int signal_number);

/* Kills the process if it still runs. Accepts NULL. */
void container_free(Container *container);
