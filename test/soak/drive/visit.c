#include "visit.h"

#include "record.h"
#include "shim_call.h"

#include "base/loop.h"

#include <inttypes.h>

#define PATIENCE (12 * SECOND)
#define UPDATE_PATIENCE (3 * SECOND)
#define RETRY_PAUSE ((Millis)200)
#define TICK ((Millis)700)
/* With less of its lease left, even a holder renews for itself. */
#define LEASE_MARGIN (8 * SECOND)

typedef struct Visit {
    VisitOptions is;
    int64_t number;
    Json *story; /* its line in the record */
    ShimCall *acquisition;
    char *path; /* the session's, once it has one */
    char *token;
    Millis lease, leave_at;
    Timer *timer;
    Callback *next;
} Visit;

static void tell(Visit *visit, const char *key, Json *value) {
    json_set(visit->story, key, value);
}

static void finish(Visit *visit) {
    shim_call_hang_up(visit->acquisition);
    tell(visit, "lease", json_int(visit->lease));
    record(RECORD_CALLS, visit->story);
    visit->is.done(visit->path != NULL, visit->is.context);
    timer_free(visit->timer);
    free(visit->path);
    free(visit->token);
    free(visit);
}

static void on_timer(void *context) {
    const Visit *visit = context;
    visit->next(context);
}

static void later(Visit *visit, Millis delay, Callback *next) {
    visit->next = next;
    timer_start(visit->timer, delay);
}

static void note_lease(Visit *visit, Json *answer) {
    Millis lease = 0;
    if (!timestamp_parse(JSON_STRING(answer, "leaseExpiresAt"), &lease))
        give_up("an answer has no lease: %s", json_text(answer));
    if (lease < visit->lease)
        return;
    visit->lease = lease;
    text_replace(&visit->token, JSON_STRING(answer, "token"));
}

static void update(Visit *visit, const char *method, const char *suffix, ShimHeard *heard) {
    AUTO(free) char *path = text_format("%s%s", visit->path, suffix);
    shim_call(&(ShimRequest){.method = method,
                             .tenant = visit->is.tenant,
                             .path = path,
                             .timeout = UPDATE_PATIENCE,
                             .dice = visit->is.dice,
                             .heard = heard,
                             .context = visit});
}

static void release(void *context);

static void on_released(Hearing hearing, Json *data, void *context) {
    Visit *visit = context;
    if (hearing == HEARD_NO_VERDICT) {
        later(visit, RETRY_PAUSE, release);
        return;
    }
    tell(visit, "releaseError", json_string(JSON_STRING(data, "code")));
    finish(visit);
}

static void release(void *context) {
    Visit *visit = context;
    update(visit, "DELETE", visit->is.habit->ending == ENDING_DISCARD ? "?discard=true" : "",
           on_released);
}

static void leave(Visit *visit) {
    tell(visit, "left", json_int(clock_wall()));
    bool vanishes = visit->is.habit->ending == ENDING_VANISH;
    tell(visit, "vanished", json_boolean(vanishes));
    if (vanishes)
        finish(visit);
    else
        release(visit);
}

static void stay(void *context);

static void on_queried(const HttpResponse *response, void *context) {
    Visit *visit = context;
    json_append(json_ensure_array(visit->story, "queries"),
                JSON_OBJECT({"status", json_int(response->status)},
                            {"late", json_boolean(clock_wall() >= visit->lease)},
                            {"answer", json_tokener_parse(response->body)}));
    if (visit->is.awaited || (response->status == 200 && clock_steady() < visit->leave_at))
        later(visit, TICK, stay);
    else
        leave(visit);
}

/* On a worker that is wiped, the first query fails if another session has left its mark, and the
 * later ones if this session's mark is gone. */
static void query(Visit *visit) {
    bool marks = tenant_is_reset(visit->is.tenant), first = !JSON_AT(visit->story, "queries");
    AUTO(free)
    char *body = marks && !first ? text_copy("{\"sql\": \"SELECT * FROM mark\"}")
                                 : text_format("{\"sql\": \"%sSELECT %" PRId64 "\"}",
                                               marks ? "CREATE TABLE mark AS " : "", visit->number);
    AUTO(free) char *url = text_format("http://%s/query", JSON_STRING(visit->story, "address"));
    AUTO(free) char *bearer = text_format("Authorization: Bearer %s", visit->token);
    http_call(&(HttpRequest){.method = "POST",
                             .url = url,
                             .headers = (const char *const[]){bearer, NULL},
                             .body = body,
                             .timeout = UPDATE_PATIENCE,
                             .done = on_queried,
                             .context = visit});
}

static void on_renewed(Hearing hearing, Json *data, void *context) {
    Visit *visit = context;
    if (hearing == HEARD_NO_VERDICT) {
        later(visit, RETRY_PAUSE, stay);
    } else if (hearing == HEARD_REFUSAL) {
        tell(visit, "lost", json_string(JSON_STRING(data, "code")));
        finish(visit);
    } else {
        note_lease(visit, data);
        if (visit->is.awaited)
            later(visit, TICK, stay);
        else
            query(visit);
    }
}

static void stay(void *context) {
    Visit *visit = context;
    if (visit->is.awaited && *visit->is.awaited <= 0)
        leave(visit);
    else if (visit->is.habit->renew || visit->lease - clock_wall() < LEASE_MARGIN)
        update(visit, "POST", "/renew", on_renewed);
    else
        query(visit);
}

static void begin_session(Visit *visit, Json *session) {
    static const char *const KEPT[] = {"id", "worker", "address", "source"};
    for (size_t i = 0; i < COUNT_OF(KEPT); i++)
        tell(visit, KEPT[i], json_object_get(JSON_AT(session, KEPT[i])));
    tell(visit, "granted", json_int(clock_wall()));
    visit->path = text_format("sessions/%s", JSON_STRING(session, "id"));
    visit->leave_at = clock_steady() + dice_roll(visit->is.dice, visit->is.habit->stay + 1);
    note_lease(visit, session);
    if (visit->is.awaited)
        --*visit->is.awaited;
    query(visit);
}

static void on_acquisition(Hearing hearing, Json *data, void *context) {
    Visit *visit = context;
    if (hearing != HEARD_NEWS)
        visit->acquisition = NULL;
    if (JSON_AT(data, "id")) {
        begin_session(visit, data);
    } else if (JSON_AT(data, "leaseExpiresAt")) {
        note_lease(visit, data);
    } else if (hearing != HEARD_NEWS && !visit->path) {
        const char *success = JSON_STRING(data, "state");
        tell(visit, "outcome",
             json_string(text_or(JSON_STRING(data, "code"), text_or(success, "no answer"))));
        finish(visit);
    }
}

void visit_start(const VisitOptions *options) {
    static int64_t count;
    const Habit *habit = options->habit;
    Visit *visit = NEW(Visit, .is = *options, .number = ++count);
    visit->timer = timer_new(on_timer, visit);
    Json *body = habit_request(habit);
    visit->story = JSON_OBJECT(
        {"number", json_int(visit->number)}, {"org", json_string(options->tenant->org)},
        {"habit", json_string(habit->name)}, {"request", body}, {"asked", json_int(clock_wall())});
    Millis patience = habit->hold ? HOUR : PATIENCE;
    visit->acquisition = shim_call(&(ShimRequest){
        .method = "POST",
        .tenant = options->tenant,
        .path = habit->ready ? "ready" : "sessions",
        .body = json_text(body),
        .stream = habit->stream,
        .timeout = habit->patience ? 1 + dice_roll(options->dice, habit->patience) : patience,
        .dice = options->dice,
        .heard = on_acquisition,
        .context = visit});
    tell(visit, "shim", json_string(shim_call_server(visit->acquisition)));
}
