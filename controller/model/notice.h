/* What a caller is told: how its request is getting on, or why it was refused. */
#pragma once

#include "base/text.h"

typedef enum Refusal {
    REFUSAL_NONE,
    REFUSAL_INVALID_REQUEST,
    REFUSAL_UNAUTHENTICATED,
    REFUSAL_FORBIDDEN,
    REFUSAL_NOT_FOUND,
    REFUSAL_ORG_NOT_FOUND,
    REFUSAL_SESSION_NOT_FOUND,
    REFUSAL_METHOD_NOT_ALLOWED,
    REFUSAL_STOPPED,
    REFUSAL_ORG_DELETING,
    REFUSAL_WORKER_LOST,
    REFUSAL_ORG_CAP_REACHED,
    REFUSAL_TOO_MANY_WAITERS,
    REFUSAL_START_FAILED,
    REFUSAL_CAPACITY_EXHAUSTED,
    REFUSAL_UNAVAILABLE,
    REFUSAL_TIMEOUT,
} Refusal;

const char *refusal_code(Refusal refusal); /* NULL for none */
Refusal refusal_from_code(const char *code);
int refusal_status(Refusal refusal);

/* Whether room under a cap is all that is missing, so that waiting may help. */
static inline bool refusal_is_cap(Refusal refusal) {
    return refusal == REFUSAL_ORG_CAP_REACHED || refusal == REFUSAL_CAPACITY_EXHAUSTED;
}

typedef struct Notice {
    Refusal refusal; /* none for news of progress */
    char reason[48]; /* one word in CamelCase, such as ImagePullBackOff; may be empty */
    char message[588];
} Notice;

/* `reason` may be NULL. */
PRINTF_LIKE(3) Notice notice_of(Refusal refusal, const char *reason, const char *format, ...);

bool notice_equal(const Notice *a, const Notice *b);
