#include "auth/ruling.h"

#include "base/log.h"
#include "telemetry/metrics.h"

#include <string.h>

static const Millis REVIEW_TIMEOUT = 5 * SECOND;
static const Millis SUSPECT_SILENCE = SECOND;
static const Millis FAILURE_MEMORY = 2 * SECOND;

/* The rulings that no review is holding, least recently used first. */
typedef enum ShelfKind {
    SHELF_TOKENS,
    SHELF_PERMISSIONS,
    SHELF_OTHERS, /* all that do not allow */
    SHELF_COUNT
} ShelfKind;

static const struct {
    size_t capacity;
    Millis retention;
} SHELVES[SHELF_COUNT] = {
    [SHELF_TOKENS] = {8192, HOUR},
    [SHELF_PERMISSIONS] = {32768, HOUR},
    [SHELF_OTHERS] = {4096, 10 * SECOND},
};

typedef struct Shelf {
    Ruling *oldest;
    size_t count;
} Shelf;

struct Rulings {
    KubeClient *client;
    void (*reviewed)(Ruling *ruling);
    Ruling *by_key;
    Shelf shelves[SHELF_COUNT];
    Throttle *throttles;
    size_t calls;
    Millis heard_at; /* the last answer, or the start of the present run of calls */
    Millis failed_at;
    Millis quiet_until;
};

struct Review {
    Rulings *rulings;
    Ruling *ruling;
    char *source;
    char *body; /* until it is sent */
    Ticket ticket;
    KubeCall *call;
    Millis asked_at;
};

static Metric reviews = {.name = "hotpool_auth_reviews_total",
                         .help = "TokenReviews and SubjectAccessReviews, by their outcome.",
                         .type = METRIC_COUNTER,
                         .labels = {"kind", "outcome"}};

static ShelfKind shelf_kind(const Ruling *ruling) {
    if (ruling->state != RULING_ALLOWED)
        return SHELF_OTHERS;
    return ruling->kind == REVIEW_TOKEN ? SHELF_TOKENS : SHELF_PERMISSIONS;
}

static void shelve(Rulings *rulings, Ruling *ruling) {
    Shelf *shelf = &rulings->shelves[shelf_kind(ruling)];
    DL_APPEND(shelf->oldest, ruling);
    shelf->count++;
    ruling->used_at = clock_steady();
}

static void unshelve(Rulings *rulings, Ruling *ruling) {
    Shelf *shelf = &rulings->shelves[shelf_kind(ruling)];
    DL_DELETE(shelf->oldest, ruling);
    shelf->count--;
}

static void review_end(Review *review, bool denied) {
    kube_call_cancel(review->call);
    ticket_close(&review->ticket, denied);
    review->ruling->review = NULL;
    shelve(review->rulings, review->ruling);
    free(review->source);
    free(review->body);
    free(review);
}

static void ruling_free(Rulings *rulings, Ruling *ruling) {
    if (ruling->review)
        review_end(ruling->review, false);
    unshelve(rulings, ruling);
    HASH_DEL(rulings->by_key, ruling);
    principal_free(ruling->principal);
    free(ruling);
}

Rulings *rulings_new(KubeClient *client, void (*reviewed)(Ruling *ruling)) {
    return NEW(Rulings, .client = client, .reviewed = reviewed, .failed_at = -NEVER);
}

void rulings_free(Rulings *rulings) {
    Ruling *ruling, *next;
    HASH_ITER(hh, rulings->by_key, ruling, next)
        ruling_free(rulings, ruling);
    throttles_free(&rulings->throttles);
    free(rulings);
}

Ruling *ruling_find(Rulings *rulings, const char *key) {
    Ruling *ruling;
    HASH_FIND_STR(rulings->by_key, key, ruling);
    if (ruling && !ruling->review) {
        unshelve(rulings, ruling);
        shelve(rulings, ruling);
    }
    return ruling;
}

static void evict(Rulings *rulings) {
    for (ShelfKind kind = 0; kind < SHELF_COUNT; kind++) {
        const Shelf *shelf = &rulings->shelves[kind];
        while (shelf->oldest && (shelf->count > SHELVES[kind].capacity ||
                                 clock_steady() - shelf->oldest->used_at > SHELVES[kind].retention))
            ruling_free(rulings, shelf->oldest);
    }
}

Ruling *ruling_add(Rulings *rulings, ReviewKind kind, const char *key) {
    evict(rulings);
    size_t length = strlen(key);
    Ruling *ruling = memory_zeroed(1, sizeof *ruling + length + 1);
    memcpy(ruling->key, key, length + 1);
    ruling->kind = kind;
    ruling->asked_at = ruling->answered_at = ruling->failed_at = -NEVER;
    HASH_ADD_KEYPTR(hh, rulings->by_key, ruling->key, length, ruling);
    shelve(rulings, ruling);
    return ruling;
}

static void note_answer(Review *review, Json *answer) {
    Ruling *ruling = review->ruling;
    principal_free(ruling->principal);
    ruling->principal = ruling->kind == REVIEW_TOKEN ? token_review_principal(answer) : NULL;
    bool allowed =
        ruling->kind == REVIEW_TOKEN ? ruling->principal != NULL : access_review_allowed(answer);
    ruling->state = allowed ? RULING_ALLOWED : RULING_DENIED;
    ruling->asked_at = review->asked_at;
    ruling->answered_at = review->rulings->heard_at = clock_steady();
    ruling->failed_at = review->rulings->failed_at = -NEVER;
}

static void note_failure(Review *review, const KubeReply *reply) {
    Rulings *rulings = review->rulings;
    review->ruling->failed_at = clock_steady();
    if (reply->outcome == KUBE_UNSENT || reply->outcome == KUBE_UNKNOWN)
        rulings->failed_at = clock_steady();
    if (clock_steady() < rulings->quiet_until)
        return;
    rulings->quiet_until = clock_steady() + 10 * SECOND;
    LOG_WARN("cannot review a caller", "resource", REVIEW_RESOURCES[review->ruling->kind].plural,
             "error", reply->message);
}

static void on_reviewed(const KubeReply *reply, void *context) {
    Review *review = context;
    Rulings *rulings = review->rulings;
    Ruling *ruling = review->ruling;
    review->call = NULL;
    rulings->calls--;

    bool answered = reply->outcome == KUBE_OK;
    if (answered)
        note_answer(review, reply->object);
    else
        note_failure(review, reply);
    const char *outcome = ruling->state == RULING_ALLOWED ? "allowed" : "denied";
    metric_add(
        &reviews,
        LABELS(ruling->kind == REVIEW_TOKEN ? "token" : "access", answered ? outcome : "failed"),
        1);
    review_end(review, answered && ruling->state == RULING_DENIED);
    rulings->reviewed(ruling);
}

static void review_send(void *context) {
    Review *review = context;
    Rulings *rulings = review->rulings;
    AUTO(json_free) Json *body = json_restore(review->body);
    text_replace(&review->body, NULL);
    review->asked_at = clock_steady();
    if (rulings->calls++ == 0)
        rulings->heard_at = review->asked_at;
    review->call = kube_call(rulings->client,
                             &(KubeRequest){.verb = KUBE_CREATE,
                                            .resource = &REVIEW_RESOURCES[review->ruling->kind],
                                            .body = body,
                                            .lane = KUBE_LANE_REVIEW,
                                            .flow = review->source,
                                            .timeout = REVIEW_TIMEOUT,
                                            .done = on_reviewed,
                                            .context = review});
}

bool rulings_refuse(const Rulings *rulings, const char *source) {
    return throttle_exhausted(rulings->throttles, source);
}

void ruling_review(Rulings *rulings, Ruling *ruling, const char *source, Json *body) {
    unshelve(rulings, ruling);
    Review *review = NEW(Review, .rulings = rulings, .ruling = ruling, .source = text_copy(source),
                         .body = text_copy(json_text(body)));
    json_free(body);
    ruling->review = review;
    review->ticket = (Ticket){.start = review_send, .context = review};
    if (ruling->state == RULING_ALLOWED)
        review_send(review);
    else
        throttle_enqueue(&rulings->throttles, source, &review->ticket);
}

bool ruling_hopeless(const Ruling *ruling) {
    return ruling->review && ticket_hopeless(&ruling->review->ticket);
}

void ruling_withdraw(Ruling *ruling) {
    if (ruling->review && !ruling->review->call)
        review_end(ruling->review, false);
}

Millis rulings_silence(const Rulings *rulings) {
    return rulings->calls > 0 ? clock_steady() - rulings->heard_at : 0;
}

bool rulings_out_of_reach(const Rulings *rulings) {
    return clock_steady() - rulings->failed_at < FAILURE_MEMORY ||
           rulings_silence(rulings) >= SUSPECT_SILENCE;
}
