#include "support/harness.h"

#include <unistd.h>

SUITE(local_cluster);

Test(local_cluster, passes_on_its_commands_status_and_leaves_nothing) {
    const char *note = test_path("folder");
    const Process *script =
        RUN("hack/cluster.sh", "run", "sh", "-c",
            "printf %s \"$HOTPOOL_CLUSTER\" >\"$0\"; kubectl get orgs && exit 7", note);
    ASSERT_COUNT(script->status, 7);
    cr_assert(*file_text(note) && access(file_text(note), F_OK) != 0);
}

Test(local_cluster, goes_with_all_its_processes_even_when_killed) {
    const char *note = test_path("folder");
    Process *script = process_start(
        "cluster", WORDS("hack/cluster.sh", "run", "sh", "-ec",
                         "key=$(openssl genpkey -algorithm ed25519 | openssl pkey -pubout);"
                         "kubectl run worker --image hotpool-example-worker --port 8080"
                         " --env HOTPOOL_POD_UID=1 --env \"HOTPOOL_PUBLIC_KEY=$key\";"
                         "kubectl wait pod/worker --for condition=Ready;"
                         "cat \"$HOTPOOL_CLUSTER\"/*.pid \"$HOTPOOL_CLUSTER\"/pods/*/*.pid "
                         ">\"$0.pids\"; echo $$ >>\"$0.pids\";"
                         "printf %s \"$HOTPOOL_CLUSTER\" >\"$0\"; exec sleep infinity",
                         note));
    EVENTUALLY_WITHIN(4 * PATIENCE, *file_text(note) || !process_running(script));
    cr_assert(process_running(script));
    process_signal(script, SIGKILL);
    EVENTUALLY(access(file_text(note), F_OK) != 0);

    const char *pids = file_text(str("%s.pids", note));
    ASSERT_COUNT(occurrences(pids, "\n"), 6);
    for (char *end; *pids; pids = end + 1) {
        const char *command_line = str("/proc/%ld/cmdline", strtol(pids, &end, 10));
        EVENTUALLY(!*file_text(command_line));
    }
}
