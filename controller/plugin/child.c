#include "plugin/child.h"

#include "plugin/terminal.h"
#include "plugin/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Signals stay blocked until the child has reset the plugin's handlers. */
static ChildProcess fork_child(void) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    pid_t pid = fork();
    if (pid == 0) {
        signals_restore();
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (pid >= 0)
        return (ChildProcess){pid, 0};
    print_message(STYLE_ERROR, "error: cannot start a process: %s", strerror(errno));
    return (ChildProcess){0, EXIT_CANNOT_RUN};
}

_Noreturn static void exec_or_exit(char *const words[]) {
    execvp(words[0], words);
    int cause = errno;
    print_message(STYLE_ERROR, "cannot run %s: %s", words[0], strerror(cause));
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

ChildProcess child_start(char *const words[], const char *const variables[]) {
    const ChildProcess child = fork_child();
    if (child.pid || child.status)
        return child;
    for (; *variables; variables += 2)
        setenv(variables[0], variables[1], true);
    exec_or_exit(words);
}

ChildProcess child_start_background(const char *const words[], int output) {
    const ChildProcess child = fork_child();
    if (child.pid || child.status)
        return child;
    setpgid(0, 0);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    exec_or_exit((char *const *)words);
}

bool child_is_running(ChildProcess *child) {
    int status;
    if (child->pid && waitpid(child->pid, &status, WNOHANG) > 0)
        *child = (ChildProcess){0, WIFEXITED(status) ? WEXITSTATUS(status)
                                                     : signal_status(WTERMSIG(status))};
    return child->pid;
}

void child_kill(ChildProcess *child) {
    if (!child->pid)
        return;
    kill(child->pid, SIGKILL);
    waitpid(child->pid, NULL, 0);
    *child = (ChildProcess){0, signal_status(SIGKILL)};
}
