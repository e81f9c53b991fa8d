#include "model/notice.h"

#include <stdarg.h>
#include <stdio.h>

static const struct {
    const char *code;
    int status;
} REFUSALS[] = {
    [REFUSAL_NONE] = {NULL, 200},
    [REFUSAL_INVALID_REQUEST] = {"invalid_request", 400},
    [REFUSAL_UNAUTHENTICATED] = {"unauthenticated", 401},
    [REFUSAL_FORBIDDEN] = {"forbidden", 403},
    [REFUSAL_NOT_FOUND] = {"not_found", 404},
    [REFUSAL_ORG_NOT_FOUND] = {"org_not_found", 404},
    [REFUSAL_SESSION_NOT_FOUND] = {"session_not_found", 404},
    [REFUSAL_METHOD_NOT_ALLOWED] = {"method_not_allowed", 405},
    [REFUSAL_STOPPED] = {"stopped", 409},
    [REFUSAL_ORG_DELETING] = {"org_deleting", 409},
    [REFUSAL_WORKER_LOST] = {"worker_lost", 410},
    [REFUSAL_ORG_CAP_REACHED] = {"org_cap_reached", 429},
    [REFUSAL_TOO_MANY_WAITERS] = {"too_many_waiters", 429},
    [REFUSAL_START_FAILED] = {"start_failed", 502},
    [REFUSAL_CAPACITY_EXHAUSTED] = {"capacity_exhausted", 503},
    [REFUSAL_UNAVAILABLE] = {"unavailable", 503},
    [REFUSAL_TIMEOUT] = {"timeout", 504},
};

const char *refusal_code(Refusal refusal) {
    return REFUSALS[refusal].code;
}

Refusal refusal_from_code(const char *code) {
    for (size_t i = 0; i < COUNT_OF(REFUSALS); i++)
        if (text_equal(code, REFUSALS[i].code))
            return (Refusal)i;
    return REFUSAL_NONE;
}

int refusal_status(Refusal refusal) {
    return REFUSALS[refusal].status;
}

Notice notice_of(Refusal refusal, const char *reason, const char *format, ...) {
    Notice notice = {.refusal = refusal};
    char message[sizeof notice.message + 8];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    TEXT_SET(notice.reason, reason);
    TEXT_SET(notice.message, message);
    return notice;
}

bool notice_equal(const Notice *a, const Notice *b) {
    return a->refusal == b->refusal && text_equal(a->reason, b->reason) &&
           text_equal(a->message, b->message);
}
