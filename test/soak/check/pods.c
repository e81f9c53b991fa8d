#include "pods.h"

#include "capacity.h"
#include "sessions.h"

static const char *const MOVES[] = {
    "idle>reserved", "reserved>activating", "activating>hot",  "hot>hot_idle",
    "hot_idle>hot",  "reserved>idle",       "idle>activating", "activating>hot_idle",
};

static PodHistory *pods;
static Json *placeholders;

PodHistory *pods_first(void) {
    return pods;
}

int pods_placeholders(void) {
    return json_object_object_length(placeholders);
}

Millis since_of(Json *line) {
    Millis since = 0;
    return timestamp_parse(annotation(line, "since"), &since) ? since : 0;
}

static void judge_move(const PodHistory *pod, Json *next) {
    Json *last = pod->now;
    Millis at = JSON_INT(next, "at");
    AUTO(free) char *move = text_format("%s>%s", label(last, "state"), label(next, "state"));
    if (is_in(last, label(next, "state"))) {
        REQUIRE(since_of(last) == since_of(next), RULE_LIFECYCLE, at,
                "%s had its clock reset in %s", pod->name, label(next, "state"));
    } else {
        tally("transitions", move);
        REQUIRE(is_in(next, "retired") || text_index(move, MOVES, COUNT_OF(MOVES)) >= 0,
                RULE_LIFECYCLE, at, "%s went %s", pod->name, move);
    }
    REQUIRE(text_equal(label(last, "org"), label(next, "org")) &&
                text_equal(annotation(last, "org-uid"), annotation(next, "org-uid")),
            RULE_EXCLUSIVE, at, "%s changed its org", pod->name);
}

static void judge_marks(const PodHistory *pod, Json *line) {
    Millis at = JSON_INT(line, "at");
    REQUIRE(!JSON_BOOL(line, "terminating") || is_in(line, "retired"), RULE_UNDISTURBED, at,
            "%s was deleted while %s", pod->name, label(line, "state"));
    REQUIRE((!is_evictable(line) || is_in(line, "hot_idle")) &&
                text_equal(annotation(line, "karpenter.sh/do-not-disrupt"),
                           is_evictable(line) ? NULL : "true"),
            RULE_LIFECYCLE, at, "%s is open to an autoscaler while %s", pod->name,
            label(line, "state"));
}

static PodHistory *pod_add(Json *line) {
    const char *uid = JSON_STRING(line, "uid");
    PodHistory *pod = NEW(PodHistory, .uid = text_copy(uid), .now = json_object_get(line),
                          .name = text_format("%s.%s", JSON_STRING(line, "pod"), uid),
                          .born = JSON_INT(line, "at"), .queries = json_empty_object());
    HASH_ADD_KEYPTR(hh, pods, pod->uid, strlen(pod->uid), pod);
    tally("pods", label(line, "pool"));
    REQUIRE(is_in(line, "idle") || is_in(line, "reserved"), RULE_LIFECYCLE, pod->born,
            "%s began in %s", pod->name, label(line, "state"));
    capacity_judge_creation(pod);
    return pod;
}

static void pod_update(PodHistory *pod, Json *line) {
    judge_move(pod, line);
    sessions_judge_write(pod, line);
    if (is_in(pod->now, "hot_idle") && is_in(line, "retired"))
        capacity_judge_retirement(pod, JSON_INT(line, "at"));
    if (is_in(line, "hot_idle"))
        pod->parked_until = NEVER;
    else if (is_in(pod->now, "hot_idle"))
        pod->parked_until = JSON_INT(line, "at");
    json_free(pod->now);
    pod->now = json_object_get(line);
}

static void note_write(Json *line) {
    if (JSON_AT(line, "spec")) {
        specs_note(line);
        return;
    }
    const char *gone = JSON_STRING(line, "gone"), *uid = text_or(gone, JSON_STRING(line, "uid"));
    PodHistory *pod;
    HASH_FIND_STR(pods, uid, pod);
    if (gone && pod) {
        pod->gone = true;
        REQUIRE(is_in(pod->now, "retired"), RULE_UNDISTURBED, JSON_INT(line, "at"),
                "%s went while %s", pod->name, label(pod->now, "state"));
    } else if (gone) {
        json_object_object_del(placeholders, uid);
    } else if (pod) {
        pod_update(pod, line);
        judge_marks(pod, line);
    } else if (label(line, "state")) {
        judge_marks(pod_add(line), line);
    } else {
        json_set(placeholders, uid, NULL);
    }
}

void pods_replay(void) {
    placeholders = json_empty_object();
    read_record("cluster.jsonl", note_write);
}
