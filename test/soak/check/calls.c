#include "calls.h"

#include "verdict.h"

#include "base/crypto.h"

#include <inttypes.h>

static RecordedSession *sessions;
static Json *waits; /* by org and purpose, the seconds in which a call was open */

static Json *waits_of(const char *org, bool for_readiness) {
    return json_ensure_object(json_ensure_object(waits, org), for_readiness ? "ready" : "session");
}

typedef struct Second {
    char text[24];
} Second;

static Second second_of(Millis instant) {
    Second second;
    TEXT_PRINT(second.text, "%" PRId64, instant / SECOND);
    return second;
}

static void note_wait(Json *call) {
    Json *seconds =
        waits_of(JSON_STRING(call, "org"), text_equal(JSON_STRING(call, "habit"), "ready"));
    Millis end = JSON_INT(call, JSON_AT(call, "granted") ? "granted" : "at");
    for (Millis at = JSON_INT(call, "asked") / SECOND * SECOND; at <= end; at += SECOND)
        json_set(seconds, second_of(at).text, json_boolean(true));
}

static void note_call(Json *call) {
    note_wait(call);
    const char *id = JSON_STRING(call, "id");
    if (!id) {
        const char *outcome = JSON_STRING(call, "outcome");
        tally("other calls", outcome);
        REQUIRE(!text_equal(outcome, "invalid_request"), RULE_PROCESSES, JSON_INT(call, "at"),
                "a sound call was refused: %s", json_text(call));
        return;
    }
    tally("sessions", JSON_STRING(call, "habit"));
    tally("sessions by source", JSON_STRING(call, "source"));
    RecordedSession *session = NEW(RecordedSession, .line = text_copy(json_text(call)));
    TEXT_SET(session->hash, sha256_hex(id).text);
    REQUIRE(!session_of(session->hash), RULE_EXCLUSIVE, JSON_INT(call, "granted"),
            "two clients got the id %s", id);
    HASH_ADD_STR(sessions, hash, session);
}

void calls_load(void) {
    waits = json_empty_object();
    read_record("calls.jsonl", note_call);
}

RecordedSession *session_of(const char *hash) {
    RecordedSession *session;
    HASH_FIND_STR(sessions, hash, session);
    return session;
}

RecordedSession *sessions_first(void) {
    return sessions;
}

bool calls_were_waiting(const char *org, bool for_readiness, Millis from, Millis to) {
    Json *seconds = waits_of(org, for_readiness);
    for (Millis at = to; at >= from; at -= SECOND)
        if (JSON_AT(seconds, second_of(at).text))
            return true;
    return false;
}

bool calls_have(const char *org) {
    return json_object_object_length(waits_of(org, false)) > 0;
}
