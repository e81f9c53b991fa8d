#pragma once

#include "base/json.h"

typedef enum PodStage {
    STAGE_NEW,
    STAGE_UNSCHEDULABLE,
    STAGE_MANUAL,
    STAGE_NO_IMAGE,
    STAGE_RUNNING,
    STAGE_READY,
    STAGE_EXITED,
} PodStage;

/* What there is to report about a pod and its first container. */
typedef struct ReportedStatus {
    PodStage stage;
    char *container;
    char *image;
    char ip[16];
    int exit_code;
} ReportedStatus;

/* The pod's `status`, in the words of a scheduler or a kubelet. */
Json *status_describe(const ReportedStatus *status);
