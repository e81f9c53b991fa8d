#include "container.h"

#include "base/collections.h"
#include "base/loop.h"

#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct Container {
    pid_t pid; /* 0 once it has been reaped */
    ContainerExited *exited;
    void *context;
    UT_hash_handle hh;
};

static Container *running;

Json *container_spec(Json *pod) {
    return json_item(JSON_AT(pod, "spec", "containers"), 0);
}

/* Resolves the downward API's "metadata.uid" and "metadata.labels['key']". */
static const char *field_value(const ContainerOptions *options, const char *path) {
    char section[16], field[32], key[320];
    if (text_equal(path, "status.podIP"))
        return options->ip;
    switch (sscanf(text_or(path, ""), "%15[^.].%31[^[]['%319[^']", section, field, key)) {
    case 2:
        return JSON_STRING(options->pod, section, field);
    case 3:
        return JSON_STRING(options->pod, section, field, key);
    default:
        return NULL;
    }
}

/* Replaces each $(NAME) that is set so far, as a kubelet does. "$$" stands for "$". */
static char *expand(const char *text) {
    char *result = NULL;
    size_t size;
    FILE *output = allocated(open_memstream(&result, &size));
    while (*text) {
        const char *end = text_after(text, "$(") ? strchr(text, ')') : NULL;
        if (end) {
            AUTO(free) char *name = allocated(strndup(text + 2, (size_t)(end - text - 2)));
            const char *value = getenv(name);
            (void)(value ? fputs(value, output) : fprintf(output, "$(%s)", name));
            text = end + 1;
        } else {
            (void)fputc(*text, output);
            text += text_after(text, "$$") ? 2 : 1;
        }
    }
    (void)fclose(output);
    return result;
}

static void set_environment(const ContainerOptions *options) {
    clearenv();
    JSON_FOREACH(variable, JSON_AT(container_spec(options->pod), "env")) {
        const char *path = JSON_STRING(variable, "valueFrom", "fieldRef", "fieldPath");
        AUTO(free) char *expanded = expand(text_or(JSON_STRING(variable, "value"), ""));
        const char *value = path ? field_value(options, path) : expanded;
        setenv(JSON_STRING(variable, "name"), text_or(value, ""), true);
    }
    setenv("HOSTNAME", JSON_STRING(options->pod, "metadata", "name"), false);
}

static char **command_line(const ContainerOptions *options) {
    Json *spec = container_spec(options->pod), *args = JSON_AT(spec, "args");
    int port = (int)JSON_INT(json_item(JSON_AT(spec, "ports"), 0), "containerPort");
    char **words = memory_zeroed(json_count(args) + 3, sizeof *words), **next = words;
    *next++ = text_copy(options->program);
    JSON_FOREACH(arg, args)
        *next++ = expand(json_as_string(arg));
    if (port)
        *next = text_format("--listen=%s:%d", options->ip, port);
    return words;
}

static int create_file(const ContainerOptions *options, const char *extension) {
    Json *metadata = JSON_AT(options->pod, "metadata");
    AUTO(free)
    char *folder = text_format("%s/%s", options->logs, JSON_STRING(metadata, "namespace"));
    AUTO(free)
    char *path = text_format("%s/%s.%s.%s", folder, JSON_STRING(metadata, "name"),
                             JSON_STRING(metadata, "uid"), extension);
    (void)mkdir(folder, 0700);
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

_Noreturn static void become_container(const ContainerOptions *options, pid_t node) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != node)
        _exit(127);
    int log = create_file(options, "log");
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    dprintf(create_file(options, "pid"), "%d\n", getpid());
    closefrom(STDERR_FILENO + 1); /* a socket that lived on in here would stay in our epoll set */
    set_environment(options);

    /* A signal that came early must end this process, not run the node's handler in it. */
    sigset_t none;
    sigemptyset(&none);
    (void)signal(SIGTERM, SIG_DFL);
    (void)signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execv(options->program, command_line(options));
    perror(options->program);
    _exit(127);
}

static void reap(evutil_socket_t signal_number, short what, void *context) {
    (void)signal_number, (void)what, (void)context;
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        Container *container;
        HASH_FIND_INT(running, &pid, container);
        if (!container)
            continue;
        HASH_DEL(running, container);
        container->pid = 0;
        container->exited(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                          container->context);
    }
}

Container *container_start(const ContainerOptions *options) {
    static struct event *reaper;
    if (!reaper) {
        reaper = allocated(evsignal_new(loop_base(), SIGCHLD, reap, NULL));
        event_add(reaper, NULL);
    }

    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t node = getpid(), pid = fork();
    if (pid == 0)
        become_container(options, node);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (pid < 0) {
        perror("hotpool-node: fork");
        exit(EXIT_FAILURE);
    }

    Container *container =
        NEW(Container, .pid = pid, .exited = options->exited, .context = options->context);
    HASH_ADD_INT(running, pid, container);
    return container;
}

void container_signal(const Container *container, int signal_number) {
    if (container->pid)
        kill(container->pid, signal_number);
}

void container_free(Container *container) {
    if (container && container->pid) {
        container_signal(container, SIGKILL);
        HASH_DEL(running, container);
    }
    free(container);
}
