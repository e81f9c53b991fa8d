#include "plugin/document.h"
#include "plugin/errand.h"
#include "plugin/targets.h"
#include "plugin/wait.h"

#include <string.h>

enum {
    MAX_WAITING = 100,
    MAX_ATTEMPTS = 8,
    BAR_WIDTH = 30
};

/* For the shim's own answer to a timeout to arrive. */
#define ANSWER_MARGIN (10 * SECOND)

static struct { const char *rate, *timeout, *output; } given = {.rate = "5", .timeout = "5m"};

static const Flag FLAGS[] = {
    {"rate", "N", "orgs a second; 0.5 is one every two seconds", &given.rate, 0},
    {"timeout", "DURATION", "how long to wait for each org", &given.timeout, 0},
    {"output", "json|yaml", "a document instead of a line for each org", &given.output, 'o'},
    {0},
};

/* An org that is being waited for. Without an errand, it is pausing before another attempt. */
typedef struct Seat {
    Json *target; /* NULL while the seat is free */
    Errand *errand;
    unsigned attempts;
    Millis started, retry_at;
} Seat;

typedef struct Warming {
    Link *link;
    Json *targets; /* each gets its result added */
    Millis timeout;
    double interval, next_at; /* in seconds */
    size_t begun, ready, failed;
    bool unreachable; /* no shim has ever answered, so the other orgs would fail alike */
    Seat seats[MAX_WAITING];
} Warming;

static double interval_of_flags(void) {
    char *end;
    double rate = strtod(given.rate, &end);
    if ((*end && !text_equal(end, "/s")) || !(rate >= 0.001 && rate <= 10000))
        flags_usage_error(&WARM.command, "--rate takes a number from 0.001 to 10000, not \"%s\"",
                          given.rate);
    return 1 / rate;
}

static void ask(const Warming *warming, Seat *seat) {
    AUTO(json_free)
    Json *body = JSON_OBJECT({"timeout", json_string(duration_format(warming->timeout).text)});
    seat->attempts++;
    seat->errand =
        errand_start(warming->link, &(ErrandOptions){"POST", JSON_STRING(seat->target, "namespace"),
                                                     JSON_STRING(seat->target, "org"), "ready",
                                                     body, warming->timeout + ANSWER_MARGIN, true});
}

static void report(Warming *warming, const Seat *seat) {
    const Errand *errand = seat->errand;
    Json *target = seat->target;
    bool ready = errand->answer, started = errand->status.reason[0];
    Millis took = clock_steady() - seat->started;
    ++*(ready ? &warming->ready : &warming->failed);
    json_set(target, "result", json_string(!ready ? "failed" : started ? "started" : "running"));
    json_set(target, "milliseconds", json_int(took));
    json_set(target, "code", json_string(refusal_code_name(errand->problem.code)));
    json_set(target, "message", ready ? NULL : json_string(errand_failure(errand).text));
    if (given.output)
        return;

    progress_clear();
    if (!warming->link->scope->only_namespace)
        printf("%s/", JSON_STRING(target, "namespace"));
    printf("%s ", JSON_STRING(target, "org"));
    if (!ready)
        print_styled(stdout, STYLE_ERROR, "failed: %s", errand_failure(errand).text);
    else if (started)
        print_styled(stdout, STYLE_GOOD, "started in %s", rough_duration(took).text);
    else
        print_styled(stdout, STYLE_PLAIN, "was already running");
    putchar('\n');
    output_flush();
}

static void tend(Warming *warming, Seat *seat) {
    if (!seat->target && warming->begun < json_count(warming->targets) &&
        clock_seconds() >= warming->next_at) {
        *seat = (Seat){.target = json_item(warming->targets, warming->begun++),
                       .started = clock_steady()};
        /* A late turn is made up for, but a long wait for a seat leads to no burst. */
        double earliest = clock_seconds() - 0.05;
        warming->next_at =
            (warming->next_at > earliest ? warming->next_at : earliest) + warming->interval;
    }
    if (seat->target && !seat->errand && clock_steady() >= seat->retry_at)
        ask(warming, seat);
    if (!seat->errand || !seat->errand->done || signal_noted())
        return;
    if (errand_may_work_later(seat->errand) && seat->attempts < MAX_ATTEMPTS) {
        seat->retry_at = clock_steady() + backoff_delay(seat->attempts, 250, 5 * SECOND);
    } else {
        report(warming, seat);
        warming->unreachable |= !warming->link->reached;
        seat->target = NULL;
    }
    errand_free(TAKE(seat->errand));
}

/* Beside the bar stands the news of the org that has been waiting longest. */
static void show_bar(const Warming *warming) {
    size_t total = json_count(warming->targets), done = warming->ready + warming->failed;
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '.', BAR_WIDTH);
    memset(bar, '#', done * BAR_WIDTH / total);
    const Seat *slowest = NULL;
    for (const Seat *seat = warming->seats; seat < warming->seats + MAX_WAITING; seat++)
        if (seat->errand && seat->errand->status.reason[0] &&
            (!slowest || seat->started < slowest->started))
            slowest = seat;
    progress_show("[%s] %zu/%zu%s", bar, done, total,
                  slowest ? short_text("  %s: %s", JSON_STRING(slowest->target, "org"),
                                       slowest->errand->status.reason)
                                .text
                          : "");
}

static int warm_all(Warming *warming) {
    size_t total = json_count(warming->targets);
    warming->next_at = clock_seconds();
    while (warming->ready + warming->failed < total && !warming->unreachable && !signal_noted()) {
        for (size_t i = 0; i < MAX_WAITING; i++)
            tend(warming, &warming->seats[i]);
        if (progress_is_live())
            show_bar(warming);
        wait_briefly();
    }
    for (size_t i = 0; i < MAX_WAITING; i++)
        errand_free(warming->seats[i].errand);
    progress_clear();
    if (total > 1 || signal_noted())
        print_message(warming->ready == total ? STYLE_PLAIN : STYLE_WARNING, "%zu of %s running%s.",
                      warming->ready, count_with_noun((int64_t)total, "org").text,
                      signal_noted() ? "; interrupted, but starts that have begun go on" : "");
    if (signal_noted())
        return signal_status(signal_noted());
    return warming->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int warm(const Scope *scope) {
    Error error;
    Warming warming = {.timeout = errand_timeout_of(&WARM.command, given.timeout),
                       .interval = interval_of_flags()};
    AUTO(json_free) Json *targets = warming.targets = targets_of(scope, &error);
    if (!targets)
        return print_error(&error);
    AUTO(link_free)
    Link *link = warming.link =
        link_new(scope, &WARM.command, JSON_STRING(json_item(targets, 0), "namespace"), &error);
    if (!link || !link_prepare(link, &error))
        return print_error(&error);

    signals_catch();
    int status = warm_all(&warming);
    AUTO(json_free) Json *document = JSON_OBJECT({"items", json_object_get(targets)});
    if (given.output)
        document_print(given.output, document);
    return status;
}

const Subcommand WARM = {
    .word = "warm",
    .operands = OPERANDS_SOME_OR_SELECTOR,
    .command = {.name = "kubectl hotpool warm",
                .summary =
                    "Starts a worker for each org that is not running, and waits for it. The "
                    "worker is\nparked for the org's TTL, or longer if a floor keeps it. "
                    "Exits with 1 if any org fails.",
                .operands = "ORG... | -l SELECTOR",
                .examples = "  kubectl hotpool warm acme globex\n\n"
                            "  # After a rollout, two orgs a second\n"
                            "  kubectl hotpool warm -l tier=gold --rate 2\n",
                .flags =
                    (const Flag *const[]){FLAGS, SELECTION_FLAGS, LINK_FLAGS, SCOPE_FLAGS, NULL}},
    .run = warm,
};
