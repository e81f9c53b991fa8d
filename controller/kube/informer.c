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
#include "kube/list_pager.h"
#include "kube/store.h"
#include "telemetry/metrics.h"

#include <inttypes.h>

enum {
    FIRST_PAGE_TIMEOUT = 15 * SECOND,
    MAX_PAGE_TIMEOUT = 2 * MINUTE,
    WATCH_SECONDS = 10,
    WATCH_JITTER_SECONDS = 5,
    WATCH_GRACE = 7 * SECOND,
    MIN_WATCH_DURATION = SECOND, /* one that ends sooner counts as a failure */
    FIRST_BACKOFF = 100,
    MAX_BACKOFF = 3 * SECOND,
    ERROR_LOG_INTERVAL = 30 * SECOND,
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
    Collection collection;
    Store store;
    bool listed;  /* the next call is a watch */
    bool unpaged; /* the last list's pages expired before it was through */
    bool denied;
    bool error_logged; /* so the recovery is logged too */
    unsigned failures, slow_lists;
    Millis current_at, error_logged_at;
    Timer *pause;
    ListPager *pager;

    /* The watch in flight. */
    KubeCall *call;
    Framer *framer;
    Millis headers_at, ends_at;
    bool stream_failed, expired; /* an event ended it; `stream_error` says why */
    Error stream_error;
};

static const char *name_of(const Informer *informer) {
    return informer->collection.resource->plural;
}

static void retry_with_backoff(Informer *informer) {
    Millis pause = backoff_delay(++informer->failures, FIRST_BACKOFF, MAX_BACKOFF);
    timer_start(informer->pause, pause - random_below((uint32_t)pause / 2));
}

static void log_error(Informer *informer, KubeOutcome outcome, const char *cause) {
    Millis now = clock_steady();
    if (now - informer->error_logged_at < ERROR_LOG_INTERVAL)
        return;
    informer->error_logged_at = now;
    informer->error_logged = true;
    if (outcome == KUBE_NOT_FOUND && text_after(informer->collection.resource->api, "/apis/"))
        LOG_ERROR("a CRD is not installed; run `kubectl apply -f crds/`; retrying", "resource",
                  name_of(informer), "api", informer->collection.resource->api);
    else
        LOG_WARN(informer->listed ? "the watch broke; listing again" : "cannot list; retrying",
                 "resource", name_of(informer), "error", cause);
}

/* Returns whether the reply denies an optional collection. The next try is then scheduled. */
static bool accept_denial(Informer *informer, const KubeReply *reply) {
    const InformerOptions *handlers = &informer->store.handlers;
    if (!handlers->denied || (reply->status != 403 && reply->status != 404))
        return false;
    if (!informer->listed)
        store_clear(&informer->store);
    if (!informer->denied)
        handlers->denied(handlers->context);
    informer->denied = true;
    informer->listed = false;
    timer_start(informer->pause, backoff_delay(++informer->failures, SECOND, MINUTE));
    return true;
}

static bool on_data(const char *data, size_t size, void *context) {
    Informer *informer = context;
    if (!informer->headers_at)
        informer->headers_at = clock_steady();
    informer->stream_failed = !framer_feed(informer->framer, data, size, &informer->stream_error);
    return !informer->stream_failed;
}

/* A paused process may read a watch's last bytes long after they were sent. */
static void note_current(Informer *informer) {
    informer->current_at = millis_min(clock_steady(), informer->ends_at);
}

/* Enough to handle an event, unless its object is newer than the cached one. */
static const JsonFieldMask EVENT_METADATA[] = {
    {"type", NULL},
    {"object", JSON_FIELDS({"code", NULL}, {"message", NULL},
                           {"metadata", JSON_FIELDS({"namespace", NULL}, {"name", NULL},
                                                    {"uid", NULL}, {"resourceVersion", NULL})})},
    {NULL, NULL},
};

/* Most of a shim's events are its own writes, which are in the cache already, so the metadata is
 * parsed first. */
static Json *parse_event(const Informer *informer, const char *text, size_t size, Error *error) {
    AUTO(json_free) Json *metadata = json_parse_masked(EVENT_METADATA, text, size, error);
    Json *object = JSON_AT(metadata, "object");
    if (!store_can_index(object) || !store_is_newer(&informer->store, object))
        return TAKE(metadata);
    return json_parse_masked(
        JSON_FIELDS({"type", NULL}, {"object", informer->store.handlers.field_mask}), text, size,
        error);
}

static bool on_event(const char *text, size_t size, void *context, Error *error) {
    Informer *informer = context;
    AUTO(json_free) Json *event = parse_event(informer, text, size, error);
    if (!event)
        return false;
    const char *type = text_or(JSON_STRING(event, "type"), "");
    Json *object = JSON_AT(event, "object");
    if (text_equal(type, "ERROR")) {
        informer->expired = JSON_INT(object, "code") == 410;
        return FAIL(error, "%s", text_or(JSON_STRING(object, "message"), "an error event"));
    }
    if (text_equal(type, "BOOKMARK")) {
        if (resource_version_of(object) > informer->store.last_version)
            informer->store.last_version = resource_version_of(object);
    } else if (store_can_index(object)) {
        store_apply_event(&informer->store, object, text_equal(type, "DELETED"));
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
    if (accept_denial(informer, reply))
        return;
    informer->denied = false;
    bool routine = reply->outcome == KUBE_OK && framer_is_complete(informer->framer);
    bool expired = informer->expired || reply->status == 410;
    bool healthy =
        informer->headers_at && clock_steady() - informer->headers_at >= MIN_WATCH_DURATION;
    const char *reason = expired ? "expired" : reply->timed_out ? "silent" : "failed";
    metric_add(&restarts, LABELS(name_of(informer), routine ? "routine" : reason), 1);

    if (healthy)
        informer->failures = 0;
    if (informer->headers_at && !reply->timed_out && !informer->stream_failed &&
        (healthy || !routine))
        note_current(informer);
    if (routine && healthy) {
        watch(informer);
        return;
    }
    if (!routine && !expired)
        log_error(informer, reply->outcome,
                  informer->stream_failed ? informer->stream_error.message : reply->message);
    informer->listed = routine || reply->status == 429;
    retry_with_backoff(informer);
}

static void watch(Informer *informer) {
    unsigned seconds = WATCH_SECONDS + random_below(WATCH_JITTER_SECONDS + 1);
    informer->ends_at = clock_steady() + seconds * SECOND;
    char query[128];
    TEXT_PRINT(query,
               "watch=true&allowWatchBookmarks=true&timeoutSeconds=%u&resourceVersion=%" PRIu64,
               seconds, informer->store.last_version);
    framer_free(informer->framer);
    informer->framer = framer_new(FRAMING_WATCH, on_event, informer);
    informer->headers_at = 0;
    informer->stream_failed = informer->expired = false;
    informer->call = collection_read(&informer->collection, query, seconds * SECOND + WATCH_GRACE,
                                     on_data, on_watch_ended, informer);
}

static void on_item(Json *object, void *context) {
    store_add_listed(&((Informer *)context)->store, object);
}

static void on_listed(uint64_t version, const KubeReply *failure, void *context) {
    Informer *informer = context;
    list_pager_free(TAKE(informer->pager));
    if (!version && accept_denial(informer, failure))
        return;
    if (!version) {
        informer->unpaged |= failure->status == 410;
        informer->slow_lists += failure->timed_out;
        log_error(informer, failure->outcome, failure->message);
        retry_with_backoff(informer);
        return;
    }
    store_end_list(&informer->store, version);
    informer->listed = true;
    informer->unpaged = false;
    informer->slow_lists = 0;
    informer->current_at = clock_steady();
    metric_add(&lists, LABELS(name_of(informer)), 1);
    if (informer->error_logged)
        LOG_INFO("listed after failures", "resource", name_of(informer));
    informer->error_logged = false;
    watch(informer);
    if (informer->store.handlers.listed)
        informer->store.handlers.listed(informer->store.handlers.context);
}

static void list_or_watch(void *context) {
    Informer *informer = context;
    if (informer->listed) {
        watch(informer);
        return;
    }
    store_begin_list(&informer->store);
    const ListPagerOptions options = {
        .unpaged = informer->unpaged,
        .page_timeout =
            backoff_delay(informer->slow_lists + 1, FIRST_PAGE_TIMEOUT, MAX_PAGE_TIMEOUT),
        .field_mask = informer->store.handlers.field_mask,
        .item = on_item,
        .done = on_listed,
        .context = informer,
    };
    informer->pager = list_pager_start(&informer->collection, &options);
}

Informer *informer_new(KubeClient *client, const InformerOptions *options) {
    const Collection collection = {
        client, options->resource, text_copy(options->namespace),
        collection_selectors(options->label_selector, options->field_selector)};
    Informer *informer = NEW(Informer, .collection = collection, .store.handlers = *options,
                             .error_logged_at = -NEVER);
    informer->pause = timer_new(list_or_watch, informer);
    metric_declare(&restarts, LABELS(name_of(informer), "silent"));
    metric_declare(&restarts, LABELS(name_of(informer), "failed"));
    list_or_watch(informer);
    return informer;
}

void informer_free(Informer *informer) {
    if (!informer)
        return;
    kube_call_cancel(informer->call);
    list_pager_free(informer->pager);
    store_clear(&informer->store);
    framer_free(informer->framer);
    timer_free(informer->pause);
    free(informer->collection.namespace);
    free(informer->collection.selectors);
    free(informer);
}

void *informer_get(const Informer *informer, const char *namespace, const char *name) {
    return store_get(&informer->store, namespace, name);
}

bool informer_synced(const Informer *informer) {
    return informer->current_at != 0;
}

Millis informer_staleness(const Informer *informer) {
    return informer_synced(informer) ? clock_steady() - informer->current_at : NEVER;
}

void informer_overlay(Informer *informer, Json *object) {
    store_overlay(&informer->store, object);
}

void informer_mark_deleted(Informer *informer, const char *namespace, const char *name,
                           const char *uid) {
    store_mark_deleted(&informer->store, namespace, name, uid);
}
