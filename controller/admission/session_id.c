#include "admission/session_id.h"

#include "base/crypto.h"

/* In hexadecimal digits. */
enum {
    POD = 8,
    SECRET = 32,
    CHECK = 8,
    TAIL = POD + SECRET + CHECK
};

static Hex256 check_of(const char *id, size_t length, const Org *org) {
    SessionId body;
    TEXT_PRINT(body.text, "%.*s", (int)length, id);
    return SHA256_OF(org->uid.text, body.text);
}

SessionId session_id_new(const Worker *worker) {
    SessionId id;
    text_print(id.text, sizeof id.text - CHECK, "%s.%.*s%.*s", worker->name, POD, worker->uid.text,
               SECRET, random_hex().text);
    size_t length = strlen(id.text);
    text_print(id.text + length, CHECK + 1, "%.*s", CHECK,
               check_of(id.text, length, worker->org).text);
    return id;
}

bool session_id_parse(const char *text, const Org *org, SessionId *id) {
    size_t length = strlen(text);
    if (!text_is_name(text, sizeof id->text - 1) || length < TAIL + 2 ||
        text[length - TAIL - 1] != '.' ||
        strncmp(text + length - CHECK, check_of(text, length - CHECK, org).text, CHECK) != 0)
        return false;
    TEXT_SET(id->text, text);
    return true;
}

static const char *tail_of(const SessionId *id) {
    return id->text + strlen(id->text) - TAIL;
}

WorkerName session_id_worker(const SessionId *id) {
    WorkerName name;
    TEXT_PRINT(name.text, "%.*s", (int)(tail_of(id) - 1 - id->text), id->text);
    return name;
}

SessionHash session_id_hash(const SessionId *id) {
    SessionHash hash;
    TEXT_SET(hash.text, sha256_hex(id->text).text);
    return hash;
}

bool session_id_names(const SessionId *id, const Worker *worker) {
    return strncmp(tail_of(id), worker->uid.text, POD) == 0;
}

bool session_id_is_on(const SessionId *id, const Worker *worker) {
    return text_equal(worker->lifecycle.session.text, session_id_hash(id).text);
}
