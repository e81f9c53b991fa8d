#include "watch.h"

#include "record.h"
#include "stored_pod.h"

#include "base/crypto.h"
#include "http/client.h"
#include "kube/framing.h"

#define CUSTOM "/registry/hotpool.dev/"
#define PODS "/registry/pods/"
#define AFTER_PODS "/registry/pods0"

/* By their keys in etcd. */
static Json *pods, *requests, *generations;
static Millis changed_at;
static Framer *framer;

static void note_pod(const char *key, const char *value, size_t size) {
    changed_at = clock_steady();
    if (!value) {
        record(RECORD_CLUSTER, JSON_OBJECT({"gone", json_string(JSON_STRING(pods, key, "uid"))}));
        json_object_object_del(pods, key);
        return;
    }
    Json *pod = stored_pod_decode(value, size);
    json_set(pods, key, json_object_get(pod));
    record(RECORD_CLUSTER, pod);
}

static void note_spec(const char *key, const char *value) {
    AUTO(json_free) Json *object = json_parse_trusted(value);
    int64_t generation = JSON_INT(object, "metadata", "generation");
    if (generation == JSON_INT(generations, key))
        return;
    json_set(generations, key, json_int(generation));
    record(RECORD_CLUSTER,
           JSON_OBJECT({"name", json_string(JSON_STRING(object, "metadata", "name"))},
                       {"spec", json_object_get(JSON_AT(object, "spec"))}));
}

static void note_event(Json *event) {
    AUTO(free) char *key = base64_decode(JSON_STRING(event, "kv", "key"), NULL, BASE64_STANDARD);
    const char *encoded = JSON_STRING(event, "kv", "value"); /* absent from a deletion */
    size_t size = 0;
    AUTO(free) char *value = encoded ? base64_decode(encoded, &size, BASE64_STANDARD) : NULL;
    if (text_after(key, PODS))
        note_pod(key, value, size);
    else if (text_after(key, CUSTOM "workerrequests/") && value)
        json_set(requests, key, NULL);
    else if (text_after(key, CUSTOM "workerrequests/"))
        json_object_object_del(requests, key);
    else if (value && (text_after(key, CUSTOM "workerpools/") || text_after(key, CUSTOM "orgs/")))
        note_spec(key, value);
}

static bool on_frame(const char *text, size_t size, void *context, Error *error) {
    (void)context;
    AUTO(json_free) Json *frame = json_parse(text, size, JSON_MAX_OBJECT_DEPTH, error);
    if (!JSON_AT(frame, "result") || JSON_BOOL(frame, "result", "canceled"))
        give_up("etcd ended the watch: %.*s", (int)size, text);
    Json *events = JSON_AT(frame, "result", "events");
    JSON_FOREACH(event, events)
        note_event(event);
    return true;
}

static bool on_data(const char *data, size_t size, void *context) {
    (void)context;
    return framer_feed(framer, data, size, &(Error){0});
}

static void on_end(const HttpResponse *response, void *context) {
    (void)context;
    give_up("the watch of etcd broke: %s", text_or(response->error, response->body));
}

void watch_start(const char *etcd_url) {
    pods = json_empty_object();
    requests = json_empty_object();
    generations = json_empty_object();
    framer = framer_new(FRAMING_WATCH, on_frame, NULL);
    AUTO(free) char *url = text_format("%s/v3/watch", etcd_url);
    AUTO(free) char *from = base64_encode(CUSTOM, sizeof CUSTOM - 1, BASE64_STANDARD);
    AUTO(free) char *to = base64_encode(AFTER_PODS, sizeof AFTER_PODS - 1, BASE64_STANDARD);
    AUTO(free)
    char *body = text_format(
        "{\"create_request\": {\"key\": \"%s\", \"range_end\": \"%s\", \"start_revision\": 1}}",
        from, to);
    http_call(&(HttpRequest){.method = "POST",
                             .url = url,
                             .body = body,
                             .timeout = 7 * 24 * HOUR,
                             .data = on_data,
                             .done = on_end});
}

Census watch_census(void) {
    Census census = {.requests = json_object_object_length(requests), .changed_at = changed_at};
    json_object_object_foreach(pods, key, pod) {
        (void)key;
        const char *state = JSON_STRING(pod, "labels", "state");
        census.workers += state != NULL;
        census.parked += text_equal(state, "hot_idle");
    }
    return census;
}

char *watch_pick_worker(Dice *dice, const char *state) {
    Json *chosen = NULL;
    long seen = 0;
    json_object_object_foreach(pods, key, pod) {
        (void)key;
        if (text_equal(JSON_STRING(pod, "labels", "state"), state) &&
            text_equal(JSON_STRING(pod, "phase"), "Running") && dice_roll(dice, ++seen) == 0)
            chosen = pod;
    }
    return chosen ? text_format("%s.%s", JSON_STRING(chosen, "pod"), JSON_STRING(chosen, "uid"))
                  : NULL;
}
