/* A condition in the status of a pool or an org. */
#pragma once

#include "model/progress.h"

typedef struct Condition {
    bool status;
    char reason[REASON_SIZE];
    char message[MESSAGE_SIZE];
} Condition;

PRINTF_LIKE(3) Condition condition_new(bool status, const char *reason, const char *format, ...);
