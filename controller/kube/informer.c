/* Lists page by page, then watches from the list's version.
 *
 * The server ends each watch after a few seconds, at our request, and the next one resumes on the
 * same connection. That clean end is the heartbeat: a watch that outlives it has gone silent.
 * After any other end the collection is listed again. Resuming would be cheaper, but a server that
 * comes back with an older etcd accepts a watch from the future and then says nothing. */
#include "kube/informer.h"

#include "base/crypto.h"
#include "base/log.h"
#include "kube/framing.h"
#include "kube/store.h"
#include "kube/wire.h"
#include "telemetry/metrics.h"

#include <inttypes.h>

enum {
    PAGE_SIZE = 500,
    FIRST_PAGE_TIMEOUT = 15 * SECOND,
    MAX_PAGE_TIMEOUT = 2 * MINUTE,
    WATCH_SECONDS = 10,
    WATCH_JITTER_SECONDS = 5,
    WATCH_GRACE = 7 * SECOND,
    HEALTHY_WATCH = SECOND, /* one that ends sooner counts as a failure */
    FIRST_PAUSE = 100,
    MAX_PAUSE = 3 * SECOND,
    COMPLAINT_INTERVAL = 30 * SECOND,
};

static Metric lists = {
    .name = "hotpool_informer_lists_total",
    .help = "Complete lists of a resource. Each after the first follows a broken watch.",
    .type = METRIC_COUNTER,
    .labels = {"resource"},
};
static Metric restarts = {
    .name = "hotpool_watch_restarts_total",
    .help = "Watches that ended: routine, expired (410), silent or failed.",
    .type = METRIC_COUNTER,
    .labels = {"resource", "reason"},
};

struct Informer {
    KubeClient *client;
    const KubeResource *resource;
    char *namespace;
    char *selectors; /* the end of each query */
    Store store;
    bool listed;  /* the next call is a watch */
    bool unpaged; /* the last list's pages expired before it was through */
    unsigned failures, slow_lists;
    Millis current_at, complained_at;
    Timer *pause;

    /* The call in flight. */
    KubeCall *call;
    Framer *framer;
    Millis answered_at, ends_at;
    bool faulty, expired; /* what it sent ended it, as `fault` tells */
    Error fault;
};

static const char *name_of(const Informer *informer) {
    return informer->resource->plural;
}

static void pause_and_retry(Informer *informer) {
    Millis pause = backoff_delay(++informer->failures, FIRST_PAUSE, MAX_PAUSE);
    timer_start(informer->pause, pause - random_below((uint32_t)pause / 2));
}

static void complain(Informer *informer, const KubeReply *reply) {
    Millis now = clock_steady();
    if (now - informer->complained_at < COMPLAINT_INTERVAL)
        return;
    informer->complained_at = now;
    const char *cause = informer->faulty ? informer->fault.message : reply->message;
    if (reply->outcome == KUBE_NOT_FOUND && text_after(informer->resource->api, "/apis/"))
        LOG_ERROR("a CRD is not installed; run `kubectl apply -f crds/`; retrying", "resource",
                  name_of(informer), "api", informer->resource->api);
    else
        LOG_WARN(informer->listed ? "the watch broke; listing again" : "cannot list; retrying",
                 "resource", name_of(informer), "error", cause);
}

static bool on_data(const char *data, size_t size, void *context) {
    Informer *informer = context;
    if (!informer->answered_at)
        informer->answered_at = clock_steady();
    informer->faulty = !framer_feed(informer->framer, data, size, &informer->fault);
    return !informer->faulty;
}

static void fetch(Informer *informer, const char *query, Millis timeout, Framer *framer,
                  KubeDone *done) {
    framer_free(informer->framer);
    informer->framer = framer;
    informer->answered_at = 0;
    informer->faulty = informer->expired = false;
    AUTO(free) char *whole = text_format("%s%s", query, informer->selectors);
    informer->call = kube_call(informer->client, &(KubeRequest){
                                                     .resource = informer->resource,
                                                     .namespace = informer->namespace,
                                                     .query = whole,
                                                     .lane = KUBE_LANE_INFORMER,
                                                     .timeout = timeout,
                                                     .data = on_data,
                                                     .done = done,
                                                     .context = informer,
                                                 });
}

/* A paused process may read a watch's last bytes long after they were sent. */
static void note_current(Informer *informer) {
    informer->current_at = millis_min(clock_steady(), informer->ends_at);
}

static bool on_event(const char *text, size_t size, void *context, Error *error) {
    Informer *informer = context;
    AUTO(json_free) Json *event = json_parse(text, size, JSON_DEPTH_OF_OBJECTS, error);
    if (!event)
        return false;
    const char *type = text_or(JSON_STRING(event, "type"), "");
    Json *object = JSON_AT(event, "object");
    if (text_equal(type, "ERROR")) {
        informer->expired = JSON_INT(object, "code") == 410;
        return FAIL(error, "%s", text_or(JSON_STRING(object, "message"), "an error event"));
    }
    if (text_equal(type, "BOOKMARK")) {
        if (kube_object_version(object) > informer->store.position)
            informer->store.position = kube_object_version(object);
    } else if (store_accepts(object)) {
        store_changed(&informer->store, object, text_equal(type, "DELETED"));
    } else {
        return FAIL(error, "an event of type \"%s\" holds no object", type);
    }
    note_current(informer);
    return true;
}

static void watch(Informer *informer);

static void on_watch_ended(const KubeReply *reply, void *context) {
    Informer *informer = context;
    informer->call = NULL;
    bool routine = reply->outcome == KUBE_OK && framer_at_rest(informer->framer);
    bool expired = informer->expired || reply->status == 410;
    bool healthy = informer->answered_at && clock_steady() - informer->answered_at >= HEALTHY_WATCH;
    const char *trouble = expired ? "expired" : reply->timed_out ? "silent" : "failed";
    metric_add(&restarts, LABELS(name_of(informer), routine ? "routine" : trouble), 1);

    if (healthy)
        informer->failures = 0;
    if (informer->answered_at && !reply->timed_out && !informer->faulty && (healthy || !routine))
        note_current(informer);
    if (routine && healthy) {
        watch(informer);
        return;
    }
    if (!routine && !expired)
        complain(informer, reply);
    informer->listed = routine || reply->status == 429;
    pause_and_retry(informer);
}

static void watch(Informer *informer) {
    unsigned seconds = WATCH_SECONDS + random_below(WATCH_JITTER_SECONDS + 1);
    informer->ends_at = clock_steady() + seconds * SECOND;
    char query[128];
    TEXT_PRINT(query,
               "watch=true&allowWatchBookmarks=true&timeoutSeconds=%u&resourceVersion=%" PRIu64,
               seconds, informer->store.position);
    fetch(informer, query, seconds * SECOND + WATCH_GRACE,
          framer_new(FRAMING_WATCH, on_event, informer), on_watch_ended);
}

/* One unreadable object must not keep all the others out of the table. */
static bool on_item(const char *text, size_t size, void *context, Error *error) {
    Informer *informer = context;
    AUTO(json_free) Json *object = json_parse(text, size, JSON_DEPTH_OF_OBJECTS, error);
    if (store_accepts(object))
        store_listed(&informer->store, object);
    else
        LOG_WARN("passing over an unreadable object", "resource", name_of(informer), "error",
                 object ? "it has no name, UID or version" : error->message);
    return true;
}

static void finish_list(Informer *informer, uint64_t version) {
    store_end_list(&informer->store, version);
    informer->listed = true;
    informer->unpaged = false;
    informer->slow_lists = 0;
    informer->current_at = clock_steady();
    metric_add(&lists, LABELS(name_of(informer)), 1);
    if (informer->complained_at > 0 && informer->failures > 1) {
        LOG_INFO("listed after failures", "resource", name_of(informer));
        informer->complained_at = -NEVER;
    }
    watch(informer);
    if (informer->store.handlers.listed)
        informer->store.handlers.listed(informer->store.handlers.context);
}

static void list_page(Informer *informer, const char *token);

static void on_page(const KubeReply *reply, void *context) {
    Informer *informer = context;
    informer->call = NULL;
    AUTO(json_free) Json *list = NULL;
    if (reply->outcome == KUBE_OK) {
        list = framer_envelope(informer->framer, &informer->fault);
        informer->faulty = !framer_at_rest(informer->framer) || !kube_object_version(list);
        if (informer->faulty)
            TEXT_SET(informer->fault.message, "the answer is not a whole Kubernetes list");
    }
    if (reply->outcome != KUBE_OK || informer->faulty) {
        informer->unpaged |= reply->status == 410;
        informer->slow_lists += reply->timed_out;
        complain(informer, reply);
        pause_and_retry(informer);
    } else if (text_or(JSON_STRING(list, "metadata", "continue"), NULL)) {
        list_page(informer, JSON_STRING(list, "metadata", "continue"));
    } else {
        finish_list(informer, kube_object_version(list));
    }
}

static void list_page(Informer *informer, const char *token) {
    AUTO(free) char *escaped = wire_escape(token);
    AUTO(free)
    char *query = text_format("limit=%d%s%s", informer->unpaged ? 0 : PAGE_SIZE,
                              *token ? "&continue=" : "", escaped);
    fetch(informer, query,
          backoff_delay(informer->slow_lists + 1, FIRST_PAGE_TIMEOUT, MAX_PAGE_TIMEOUT),
          framer_new(FRAMING_LIST, on_item, informer), on_page);
}

static void resume(void *context) {
    Informer *informer = context;
    if (informer->listed) {
        watch(informer);
        return;
    }
    store_begin_list(&informer->store);
    list_page(informer, "");
}

static char *selector_query(const char *name, const char *selector) {
    AUTO(free) char *escaped = selector ? wire_escape(selector) : NULL;
    return escaped ? text_format("&%s=%s", name, escaped) : text_copy("");
}

Informer *informer_new(KubeClient *client, const InformerOptions *options) {
    AUTO(free) char *labels = selector_query("labelSelector", options->label_selector);
    AUTO(free) char *fields = selector_query("fieldSelector", options->field_selector);
    Informer *informer = NEW(Informer, .client = client, .resource = options->resource,
                             .namespace = text_copy(options->namespace),
                             .selectors = text_format("%s%s", labels, fields),
                             .store.handlers = *options, .complained_at = -NEVER);
    informer->pause = timer_new(resume, informer);
    resume(informer);
    return informer;
}

void informer_free(Informer *informer) {
    if (!informer)
        return;
    kube_call_cancel(informer->call);
    store_clear(&informer->store);
    framer_free(informer->framer);
    timer_free(informer->pause);
    free(informer->namespace);
    free(informer->selectors);
    free(informer);
}

void *informer_get(const Informer *informer, const char *namespace, const char *name) {
    return store_get(&informer->store, namespace, name);
}

bool informer_synced(const Informer *informer) {
    return informer->current_at != 0;
}

Millis informer_silence(const Informer *informer) {
    return informer_synced(informer) ? clock_steady() - informer->current_at : NEVER;
}

void informer_offer(Informer *informer, Json *object) {
    store_offer(&informer->store, object);
}

void informer_forget(Informer *informer, const char *namespace, const char *name, const char *uid) {
    store_forget(&informer->store, namespace, name, uid);
}
