/* A plugin runs rarely and briefly, so a timer polls its output and its exit. That needs no
 * SIGCHLD handler, and a daemon that inherits the pipe cannot hold the run open. */
#include "kube/exec_plugin.h"

#include "base/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_INTERVAL = 10,
    TIME_LIMIT = 2 * MINUTE, /* enough to sign in through a browser */
    MAX_OUTPUT = 256 * 1024,
};

struct ExecRun {
    const ExecConfig *config;
    ExecDone *done;
    void *context;
    pid_t pid; /* 0 once it has exited */
    int pipe;
    Timer *poll;
    Millis deadline;
    size_t size;
    char output[MAX_OUTPUT];
};

static const char *command_of(const ExecConfig *config) {
    return json_as_string(json_item(config->arguments, 0));
}

static Json *environment_of(const ExecConfig *config) {
    Json *variables = json_empty_array();
    for (char **variable = environ; *variable; variable++) {
        AUTO(free) char *name = allocated(strndup(*variable, strcspn(*variable, "=")));
        if (!JSON_AT(config->environment, name))
            json_append(variables, json_string(*variable));
    }
    json_object_object_foreach(config->environment, name, value) {
        AUTO(free) char *variable = text_format("%s=%s", name, json_as_string(value));
        json_append(variables, json_string(variable));
    }
    return variables;
}

/* The strings still belong to the array. */
static char **vector_of(Json *strings) {
    char **vector = memory_zeroed(json_count(strings) + 1, sizeof *vector);
    for (size_t i = 0; i < json_count(strings); i++)
        vector[i] = (char *)json_as_string(json_item(strings, i));
    return vector;
}

/* Returns an errno value. Standard error is shared, since plugins put their prompts there. */
static int spawn(const ExecConfig *config, int output, pid_t *pid) {
    AUTO(json_free) Json *variables = environment_of(config);
    AUTO(free) char **arguments = vector_of(config->arguments);
    AUTO(free) char **environment = vector_of(variables);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    int failure =
        posix_spawnp(pid, command_of(config), &files, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static bool read_credential(const ExecRun *run, int exit, Json **credential, Error *error) {
    if (run->size == MAX_OUTPUT)
        return FAIL(error, "it printed more than %d bytes", MAX_OUTPUT);
    if (run->pid)
        return FAIL(error, "it did not finish in %d s", (int)(TIME_LIMIT / SECOND));
    if (WIFSIGNALED(exit))
        return FAIL(error, "it was ended by signal %d", WTERMSIG(exit));
    if (WEXITSTATUS(exit))
        return FAIL(error, "it exited with status %d", WEXITSTATUS(exit));
    *credential = json_parse(run->output, run->size, JSON_MAX_OBJECT_DEPTH, error);
    if (!*credential)
        return FAIL_WITHIN(error, "its output");
    if (!text_equal(JSON_STRING(*credential, "kind"), "ExecCredential") ||
        !text_equal(JSON_STRING(*credential, "apiVersion"), run->config->api_version) ||
        !JSON_AT(*credential, "status"))
        return FAIL(error, "its output is not an ExecCredential of %s with a status",
                    run->config->api_version);
    return true;
}

static void on_poll(void *context) {
    ExecRun *run = context;
    int exit = 0;
    if (waitpid(run->pid, &exit, WNOHANG) != 0)
        run->pid = 0;
    for (ssize_t got; (got = read(run->pipe, run->output + run->size, MAX_OUTPUT - run->size)) > 0;)
        run->size += (size_t)got;
    if (run->pid && run->size < MAX_OUTPUT && clock_steady() < run->deadline) {
        timer_start(run->poll, POLL_INTERVAL);
        return;
    }

    Error error;
    AUTO(json_free) Json *credential = NULL;
    bool valid = read_credential(run, exit, &credential, &error);
    ExecDone *done = run->done;
    context = run->context;
    exec_cancel(run);
    done(valid ? JSON_AT(credential, "status") : NULL, &error, context);
}

ExecRun *exec_start(const ExecConfig *config, ExecDone *done, void *context, Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        TEXT_PRINT(error->message, "cannot make a pipe: %s", strerror(errno));
        return NULL;
    }
    pid_t pid = 0;
    int failure = spawn(config, ends[1], &pid);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        const char *hint = failure == ENOENT ? config->install_hint : NULL;
        TEXT_PRINT(error->message, "cannot run it: %s%s%s", strerror(failure), hint ? ". " : "",
                   text_or(hint, ""));
        return NULL;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);

    ExecRun *run = memory_zeroed(1, sizeof *run);
    run->config = config;
    run->done = done;
    run->context = context;
    run->pid = pid;
    run->pipe = ends[0];
    run->deadline = clock_steady() + TIME_LIMIT;
    run->poll = timer_new(on_poll, run);
    timer_start(run->poll, POLL_INTERVAL);
    return run;
}

void exec_cancel(ExecRun *run) {
    if (!run)
        return;
    if (run->pid) {
        kill(run->pid, SIGKILL);
        waitpid(run->pid, NULL, 0);
    }
    close(run->pipe);
    timer_free(run->poll);
    free(run);
}
