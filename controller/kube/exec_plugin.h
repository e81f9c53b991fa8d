/* Private to kube/: runs a credential plugin beside the loop. */
#pragma once

#include "kube/config_private.h"

typedef struct ExecRun ExecRun;

/* Gets the ExecCredential's `status`, or NULL and the cause. The run is over, and freed. */
typedef void ExecDone(Json *status, const Error *error, void *context);

/* Returns NULL if the plugin cannot be started. `config` must outlive the run. */
ExecRun *exec_start(const ExecConfig *config, ExecDone *done, void *context, Error *error);

/* Kills the plugin. Accepts NULL. */
void exec_cancel(ExecRun *run);
