#include "model/meta.h"
#include "plugin/session.h"
#include "plugin/wait.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* The plugin itself failed. As with env and timeout, commands seldom use this status. */
enum {
    EXIT_NO_SESSION = 125
};

/* A kubelet may report a pod as running a little after its worker has answered. */
#define FORWARDING_PATIENCE (5 * SECOND)

static struct {
    const char *cpu, *memory, *ttl, *timeout, *queue, *discard, *direct, *quiet;
} given = {.timeout = "5m"};

static const Flag FLAGS[] = {
    {"cpu", "QUANTITY", "if not the org's default", &given.cpu, 0},
    {"memory", "QUANTITY", "if not the org's default", &given.memory, 0},
    {"ttl", "DURATION", "how long the worker stays parked afterwards", &given.ttl, 0},
    {"timeout", "DURATION", "how long to wait for a worker", &given.timeout, 0},
    {"queue", NULL, "wait at a cap instead of failing", &given.queue, 0},
    {"discard", NULL, "retire the worker afterwards", &given.discard, 0},
    {"direct", NULL, "give the pod's own address, as --server does", &given.direct, 0},
    {"quiet", NULL, "print only warnings and errors", &given.quiet, 'q'},
    {0},
};

typedef struct Run {
    const Scope *scope;
    Session *session;
    bool forwards;
    PortForward forward; /* to the worker */
    char *token_path;
} Run;

static Json *wishes_of_flags(void) {
    Json *wishes = JSON_OBJECT({"queue", json_boolean(given.queue)});
    const char *const fields[][2] = {
        {"cpu", given.cpu}, {"memory", given.memory}, {"ttl", given.ttl}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i][1])
            json_set(wishes, fields[i][0], json_string(fields[i][1]));
    return wishes;
}

/* The file is replaced whole, so that a reader never sees half a token. */
static bool store_token(Run *run, Error *error) {
    const char *token = JSON_STRING(run->session->grant, "token");
    const char *folder = text_or(getenv("XDG_RUNTIME_DIR"), text_or(getenv("TMPDIR"), "/tmp"));
    AUTO(free) char *path = text_format("%s/hotpool-token-XXXXXX", folder);
    int file = mkstemp(path);
    bool stored = file >= 0 && dprintf(file, "%s", token) > 0 &&
                  (!run->token_path || rename(path, run->token_path) == 0);
    if (!stored)
        TEXT_PRINT(error->message, "cannot keep the token in %s: %s", folder, strerror(errno));
    if (file >= 0)
        close(file);
    if (!stored && file >= 0)
        unlink(path);
    if (stored && !run->token_path)
        run->token_path = TAKE(path);
    return stored;
}

/* A tunnel that has broken comes back on the same port. */
static bool reach_worker(Run *run, Error *error) {
    Json *grant = run->session->grant;
    return !run->forwards ||
           port_forward_open(&run->forward, run->scope, run->scope->namespace,
                             short_text("pod/%s", JSON_STRING(grant, "worker")).text,
                             strrchr(JSON_STRING(grant, "address"), ':') + 1, error);
}

static bool prepare(Run *run, Error *error) {
    for (Millis until = clock_steady() + FORWARDING_PATIENCE; !reach_worker(run, error);) {
        session_tend(run->session);
        if (clock_steady() >= until || !wait_unless_signalled(SECOND / 4))
            return false;
    }
    return store_token(run, error);
}

static ChildProcess start_command(const Run *run) {
    Json *grant = run->session->grant;
    const ShortText local = short_text("127.0.0.1:%u", run->forward.port);
    return child_start(run->scope->command,
                       (const char *const[]){
                           "HOTPOOL_ADDRESS",
                           run->forwards ? local.text : JSON_STRING(grant, "address"),
                           "HOTPOOL_TOKEN", JSON_STRING(grant, "token"), "HOTPOOL_TOKEN_FILE",
                           run->token_path, "HOTPOOL_WORKER", JSON_STRING(grant, "worker"), NULL});
}

/* Pod names recur, so the tunnel is mended only just after a renewal has vouched for the pod. */
static int supervise(Run *run) {
    Session *session = run->session;
    Millis token_expires = field_instant(session->grant, "leaseExpiresAt");
    ChildProcess command = start_command(run);
    signals_forward_to(command.pid);
    if (signal_noted() && command.pid)
        kill(command.pid, signal_noted());
    while (child_is_running(&command)) {
        Error error;
        bool was_lost = session->lost;
        signals_forget(); /* they are the command's business now */
        if (run->forward.kubectl.pid && !child_is_running(&run->forward.kubectl))
            session->renew_at = 0;
        if (session_tend(session) && (!store_token(run, &error) || !reach_worker(run, &error)))
            print_message(STYLE_WARNING, "warning: %s", error.message);
        if (session->lost && !was_lost)
            kill(command.pid, SIGTERM);
        if (!session->lost && clock_wall() >= token_expires) {
            print_message(STYLE_WARNING,
                          "warning: HOTPOOL_TOKEN has expired, though the session goes on; new "
                          "calls to the worker need the token in $HOTPOOL_TOKEN_FILE");
            token_expires = NEVER;
        }
        wait_briefly();
    }
    signals_forward_to(0);
    return session->lost ? EXIT_NO_SESSION : command.status;
}

static int fail(const Error *error) {
    if (signal_noted())
        return signal_status(signal_noted());
    print_error(error);
    return EXIT_NO_SESSION;
}

static void announce(Json *grant, Millis waited) {
    Millis life = field_instant(grant, "leaseExpiresAt") - clock_wall();
    print_message(STYLE_DIM,
                  "Got %s in %s (%s). HOTPOOL_TOKEN lasts %s; $HOTPOOL_TOKEN_FILE is kept fresh.",
                  JSON_STRING(grant, "worker"), rough_duration(waited).text,
                  text_equal(JSON_STRING(grant, "source"), "cold") ? "cold" : "warm",
                  rough_duration(life).text);
}

static int run_in_session(const Scope *scope) {
    Error error;
    Millis timeout = errand_timeout_of(&RUN.command, given.timeout);
    signals_catch();
    AUTO(link_free) Link *link = link_new(scope, &RUN.command, scope->namespace, &error);
    if (!link || !link_prepare(link, &error))
        return fail(&error);
    AUTO(json_free) Json *wishes = wishes_of_flags();
    Millis started = clock_steady();
    Run run = {.scope = scope,
               .session = session_acquire(link, wishes, timeout, given.quiet, &error),
               .forwards = !link->server && !given.direct};
    if (!run.session)
        return fail(&error);
    if (!given.quiet)
        announce(run.session->grant, clock_steady() - started);

    int status = !signal_noted() && prepare(&run, &error) && !signal_noted() ? supervise(&run)
                                                                             : fail(&error);
    port_forward_close(&run.forward);
    if (run.token_path)
        unlink(run.token_path);
    free(run.token_path);
    session_end(run.session, given.discard);
    return status;
}

const Subcommand RUN = {
    .word = "run",
    .operands = OPERANDS_ONE_AND_COMMAND,
    .command =
        {.name = "kubectl hotpool run",
         .summary =
             "Gets a session, runs a command with HOTPOOL_ADDRESS and HOTPOOL_TOKEN set, and\n"
             "releases. The token lasts one sessionLease; a longer command reads the file\n"
             "$HOTPOOL_TOKEN_FILE for each call. Signals and the exit status are passed on;\n"
             "125 means that there was no session, or that it was lost.",
         .operands = "ORG -- COMMAND...",
         .examples =
             "  kubectl hotpool run acme -- sh -c 'curl \"http://$HOTPOOL_ADDRESS/query\" \\\n"
             "    -H \"Authorization: Bearer $HOTPOOL_TOKEN\" -d \"{\\\"sql\\\": \\\"select "
             "1\\\"}\"'\n\n"
             "  # As the tenant's own application, on a larger worker\n"
             "  kubectl hotpool run acme --service-account acme-app --cpu 4 -- ./report\n",
         .flags = (const Flag *const[]){FLAGS, LINK_FLAGS, SCOPE_FLAGS, NULL}},
    .run = run_in_session,
};
