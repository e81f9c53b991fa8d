/* What a waiting caller is told about its worker: a reason and a message, as Kubernetes has them.
 */
#pragma once

#include "base/text.h"

enum {
    REASON_SIZE = 48, /* one word in CamelCase, such as ImagePullBackOff */
    MESSAGE_SIZE = 588
};

typedef struct Progress {
    char reason[REASON_SIZE]; /* empty while there is nothing to tell */
    char message[MESSAGE_SIZE];
} Progress;

PRINTF_LIKE(2) Progress progress_new(const char *reason, const char *format, ...);

bool progress_equal(const Progress *a, const Progress *b);
