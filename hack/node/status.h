#pragma once

#include "base/json.h"

typedef enum Stage {
    STAGE_NEW,
    STAGE_UNSCHEDULABLE,
    STAGE_MANUAL,
    STAGE_NO_IMAGE,
    STAGE_RUNNING,
    STAGE_READY,
    STAGE_EXITED,
} Stage;

/* What there is to report about a pod and its first container. */
typedef struct Status {
    Stage stage;
    char *container;
    char *image;
    char ip[16];
    int exit_code;
} Status;

/* The pod's `status`, in the words of a scheduler or a kubelet. */
Json *status_describe(const Status *status);
