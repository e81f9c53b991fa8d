#include "faults.h"

#include "record.h"
#include "servers.h"
#include "watch.h"

#include "base/loop.h"
#include "http/client.h"

#include <signal.h>
#include <string.h>

/* Longer than the Lease, so that the other controller takes over meanwhile. */
#define DEPOSITION (22 * SECOND)
#define POLL ((Millis)200)

typedef enum FaultTarget {
    TARGET_SHIM,
    TARGET_LEADER,
    TARGET_CONTROLLER, /* whichever may be killed */
    TARGET_WORKER,
    TARGET_API_SERVER,
} FaultTarget;

typedef struct Card {
    const char *name;
    FaultTarget target;
    Millis lasts;
    int signal_number;
    const char *rules[2]; /* for the target's proxy */
    const char *state;    /* of the worker */
} Card;

#define PATCHES "'verb': 'patch', 'resource': 'pods', "
#define CREATES "'verb': 'create', 'resource': 'pods', "
#define WATCHES "'verb': 'watch', "

static const Card CARDS[] = {
    {"kill-shim", TARGET_SHIM, 2 * SECOND, .signal_number = SIGKILL},
    {"stop-shim", TARGET_SHIM, 2 * SECOND, .signal_number = SIGTERM},
    {"pause-shim", TARGET_SHIM, 5 * SECOND, .signal_number = SIGSTOP},
    {"lose-replies", TARGET_SHIM, 3 * SECOND, .rules = {PATCHES "'fault': 'lose', 'times': 30"}},
    {"fail-after-writing", TARGET_SHIM, 3 * SECOND,
     .rules = {"'verb': 'write', 'fault': 'lose', 'status': 500, 'times': 30"}},
    {"drop-calls", TARGET_SHIM, 2 * SECOND, .rules = {"'fault': 'cut'"}},
    {"conflicts", TARGET_SHIM, 2 * SECOND,
     .rules = {PATCHES "'fault': 'refuse', 'status': 409, 'times': 30"}},
    {"throttle", TARGET_SHIM, 2 * SECOND,
     .rules = {"'fault': 'refuse', 'status': 429, 'retryAfter': 1, 'times': 20"}},
    {"hold-writes", TARGET_SHIM, 4 * SECOND, .rules = {PATCHES "'fault': 'hold'"}},
    {"lag-shim", TARGET_SHIM, 5 * SECOND, .rules = {WATCHES "'fault': 'delay', 'millis': 1500"}},
    {"expire-shim", TARGET_SHIM, SECOND,
     .rules = {WATCHES "'fault': 'split', 'bytes': 200", WATCHES "'fault': 'expire'"}},
    {"silence-shim", TARGET_SHIM, 5 * SECOND,
     .rules = {WATCHES "'resource': 'orgs', 'fault': 'silence'"}},
    {"kill-controller", TARGET_CONTROLLER, 2 * SECOND, .signal_number = SIGKILL},
    {"stop-controller", TARGET_CONTROLLER, 2 * SECOND, .signal_number = SIGTERM},
    {"pause-leader", TARGET_LEADER, DEPOSITION, .signal_number = SIGSTOP},
    {"late-creates", TARGET_LEADER, DEPOSITION,
     .rules = {CREATES "'fault': 'hold'", "'resource': 'leases', 'fault': 'cut'"}},
    {"lose-leaders-replies", TARGET_LEADER, 4 * SECOND,
     .rules = {"'verb': 'write', 'resource': 'pods', 'fault': 'lose'"}},
    {"delay-leader", TARGET_LEADER, 4 * SECOND,
     .rules = {"'verb': 'write', 'fault': 'delay', 'millis': 700"}},
    {"lag-leader", TARGET_LEADER, 5 * SECOND,
     .rules = {WATCHES "'fault': 'delay', 'millis': 2000"}},
    {"expire-leader", TARGET_LEADER, SECOND, .rules = {WATCHES "'fault': 'expire'"}},
    {"crash-busy-worker", TARGET_WORKER, .state = "hot"},
    {"crash-parked-worker", TARGET_WORKER, .state = "hot_idle"},
    {"restart-api-server", TARGET_API_SERVER, .lasts = POLL},
};

typedef struct Fault {
    const Card *card;
    SoakServer *server;
    Timer *timer;
} Fault;

static const Card *deck[COUNT_OF(CARDS)];
static size_t deck_size;
static Dice dice, aim;
static Timer *dealer;
static Millis deal_interval;
static const char *cluster, *only_kind;
static int dealt, active;
static SoakProcess restart;

static void on_proxy_answer(const HttpResponse *response, void *context) {
    const SoakServer *server = context;
    if (response->status != 200)
        give_up("the proxy of %s answers %d", server->name, response->status);
}

static void tell_proxy(SoakServer *server, const char *method, const char *rule) {
    AUTO(free) char *url = text_format("%s/faults", server->proxy_url);
    AUTO(free) char *text = text_format("{%s}", rule);
    AUTO(json_free) Json *body = json_tokener_parse(text);
    http_call(&(HttpRequest){.method = method,
                             .url = url,
                             .body = json_text(body),
                             .timeout = MINUTE,
                             .done = on_proxy_answer,
                             .context = server});
}

static void heal(void *context) {
    Fault *fault = context;
    SoakServer *server = fault->server;
    if (!server && child_reap(&restart) && restart.status != 0)
        give_up("the API server did not come back");
    if (server ? server->told_to_end || (server->is_shim && !server->url) : restart.pid) {
        timer_start(fault->timer, POLL);
        return;
    }
    if (server) {
        child_signal(&server->process, SIGCONT);
        tell_proxy(server, "DELETE", "");
        server->faulty = false;
    }
    timer_free(fault->timer);
    free(fault);
    active--;
}

static void begin(const Card *card, SoakServer *server) {
    Fault *fault = NEW(Fault, .card = card, .server = server);
    fault->timer = timer_new(heal, fault);
    timer_start(fault->timer, card->lasts);
    active++;
    if (!server) {
        child_start(&restart, "restart",
                    (const char *const[]){"hack/cluster.sh", "restart", "apiserver", NULL});
        return;
    }
    server->faulty = true;
    if (card->signal_number == SIGSTOP)
        child_signal(&server->process, SIGSTOP);
    else if (card->signal_number)
        server_end(server, card->signal_number);
    for (size_t i = 0; i < COUNT_OF(card->rules) && card->rules[i]; i++)
        tell_proxy(server, "POST", card->rules[i]);
}

static SoakServer *find_victim(const Card *card) {
    bool fatal = card->signal_number == SIGKILL || card->signal_number == SIGTERM;
    bool for_shim = card->target == TARGET_SHIM;
    SoakServer *victim = NULL;
    long sound = 0, fitting = 0;
    for (SoakServer *server = servers; server < servers + SERVERS; server++) {
        if (server->is_shim != for_shim || server->faulty)
            continue;
        sound++;
        if (!(fatal && server->immortal) && (card->target != TARGET_LEADER || server->leads) &&
            dice_roll(&aim, ++fitting) == 0)
            victim = server;
    }
    return sound > 1 ? victim : NULL;
}

/* Takes the path over. A NUL reads as a line break, and a missing file as empty. */
static char *read_file(char *path) {
    FILE *file = fopen(path, "re");
    free(path);
    char *text = memory_zeroed(BUFSIZ, 1);
    if (file) {
        size_t size = fread(text, 1, BUFSIZ - 1, file);
        for (size_t i = 0; i < size; i++)
            text[i] = (char)(text[i] ? text[i] : '\n');
        fclose(file);
    }
    return text;
}

/* The process's environment proves that its id has not passed to a stranger. */
static bool crash_worker(const char *worker) {
    AUTO(free) char *text = read_file(text_format("%s/pods/default/%s.pid", cluster, worker));
    pid_t pid = (pid_t)strtol(text, NULL, 10);
    AUTO(free) char *environment = read_file(text_format("/proc/%d/environ", pid));
    return pid > 0 && strstr(environment, strrchr(worker, '.') + 1) && kill(pid, SIGKILL) == 0;
}

/* Returns whom it struck, or NULL if the card cannot be played now. */
static char *play(const Card *card) {
    if (card->target == TARGET_WORKER) {
        AUTO(free) char *worker = watch_pick_worker(&aim, card->state);
        return worker && crash_worker(worker) ? TAKE(worker) : NULL;
    }
    SoakServer *server = card->target == TARGET_API_SERVER ? NULL : find_victim(card);
    if (card->target == TARGET_API_SERVER ? restart.pid != 0 : !server)
        return NULL;
    begin(card, server);
    return text_copy(server ? server->name : "apiserver");
}

static void shuffle(void) {
    for (const Card *card = CARDS; card < CARDS + COUNT_OF(CARDS); card++) {
        if (only_kind && !text_equal(only_kind, card->name))
            continue;
        size_t place = (size_t)dice_roll(&dice, (long)deck_size + 1);
        deck[deck_size++] = deck[place];
        deck[place] = card;
    }
    if (!deck_size)
        give_up("there is no fault \"%s\"", only_kind);
}

static void deal(void *context) {
    (void)context;
    if (!deck_size)
        shuffle();
    for (size_t i = 0; i < deck_size; i++) {
        AUTO(free) char *victim = play(deck[i]);
        if (!victim)
            continue;
        record(RECORD_RUN,
               JSON_OBJECT({"fault", json_string(deck[i]->name)}, {"victim", json_string(victim)}));
        deck[i] = deck[--deck_size];
        dealt++;
        timer_start(dealer, deal_interval / 2 + dice_roll(&dice, deal_interval));
        return;
    }
    timer_start(dealer, POLL);
}

void faults_start(const char *cluster_folder, Millis interval, const char *only) {
    cluster = cluster_folder;
    deal_interval = interval;
    only_kind = only;
    dice = dice_new();
    aim = dice_new();
    dealer = timer_new(deal, NULL);
    timer_start(dealer, interval);
}

void faults_stop(void) {
    timer_stop(dealer);
}

int faults_dealt(void) {
    return dealt;
}

int faults_active(void) {
    return active;
}
