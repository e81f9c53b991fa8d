#include "plugin/tunnel.h"

#include "plugin/terminal.h"
#include "plugin/wait.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define OPENING_LIMIT (30 * SECOND)

static const char ANNOUNCEMENT[] = "Forwarding from 127.0.0.1:";

static Child start_kubectl(const Scope *scope, const char *namespace, const char *target,
                           const char *ports, int output) {
    const char *words[16] = {"kubectl",     "port-forward", "--address=127.0.0.1",
                             "--namespace", namespace,      "--pod-running-timeout=10s",
                             target,        ports};
    const char **next = words;
    while (*next)
        next++;
    if (scope->kubeconfig) {
        *next++ = "--kubeconfig";
        *next++ = scope->kubeconfig;
    }
    if (scope->context) {
        *next++ = "--context";
        *next = scope->context;
    }
    return child_start_aside(words, output);
}

static bool await_port(Tunnel *tunnel, int output, Error *error) {
    for (Millis until = clock_steady() + OPENING_LIMIT; clock_steady() < until; wait_briefly()) {
        bool running = child_is_running(&tunnel->kubectl);
        char said[4096];
        ssize_t size = pread(output, said, sizeof said - 1, 0);
        said[size > 0 ? size - 1 : 0] = '\0';
        const char *line = strstr(said, ANNOUNCEMENT);
        if (!running || signal_noted())
            return FAIL(error, "%s", running ? "interrupted" : text_or(said, "kubectl ended"));
        if (line && strstr(line, " -> ")) {
            tunnel->port = (unsigned)strtoul(line + strlen(ANNOUNCEMENT), NULL, 10);
            return true;
        }
    }
    return FAIL(error, "kubectl did not connect within %s", duration_format(OPENING_LIMIT).text);
}

/* kubectl prints a line for each connection, so it writes to a file, which needs no reader. */
bool tunnel_open(Tunnel *tunnel, const Scope *scope, const char *namespace, const char *target,
                 const char *remote_port, Error *error) {
    if (child_is_running(&tunnel->kubectl))
        return true;
    int output = memfd_create("port-forward", MFD_CLOEXEC);
    if (output < 0)
        return FAIL(error, "cannot make a file in memory: %s", strerror(errno));
    const Phrase ports = phrase("%.0u:%s", tunnel->port, remote_port);
    tunnel->kubectl = start_kubectl(scope, namespace, target, ports.text, output);
    bool open = await_port(tunnel, output, error);
    close(output);
    if (!open)
        tunnel_close(tunnel);
    return open || FAIL_WITHIN(error, "port-forward to %s in namespace %s", target, namespace);
}

void tunnel_close(Tunnel *tunnel) {
    child_kill(&tunnel->kubectl);
}
