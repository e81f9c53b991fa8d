/* Cold starts under a real kubelet: the time that hotpool adds once a worker could be used. */
#include "bench/sessions.h"

#include <arpa/inet.h>
#include <unistd.h>

enum {
    STARTS = 10
};

BENCHMARKS(kubelet);

static bool is_listening(const Worker *worker) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)worker->port)};
    inet_pton(AF_INET, worker->ip, &address.sin_addr);
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool accepted = connect(probe, (struct sockaddr *)&address, sizeof address) == 0;
    close(probe);
    return accepted;
}

static const Worker *addressed_worker(const Org *org) {
    for (WorkerState state = 0; state <= WORKER_HOT; state++)
        if (org->workers[state].first && org->workers[state].first->ip)
            return org->workers[state].first;
    return NULL;
}

/* The port is tried every millisecond, from when a watch first shows the pod's address. */
static void report_starts(const char *args, const char *order) {
    seed_pool(true, args);
    seed_orgs("org", STARTS, NULL);
    bench_controller_start();
    const ConnectionSet caller = connections_to(target_of_shim(bench_shim_start(true)), 1);
    AUTO(fleet_free) Fleet *fleet = observer_new(NULL, NULL);
    Samples added = {0}, whole = {0};
    for (size_t i = 0; i < STARTS; i++) {
        const Org *org = fleet_org_named(fleet, test_namespace(), str("org-%zu", i));
        RequestBatch *acquire =
            batch_start(batch_of(1, ORG_REQUEST("org", i, SHIM_ACQUIRE)), caller);
        RUN_UNTIL(addressed_worker(org));
        while (!is_listening(addressed_worker(org)))
            run_for(1);
        double usable = clock_seconds();
        samples_add(&added, (batch_wait(acquire)->requests->ended - usable) * 1000);
        samples_add_batch(&whole, acquire);
    }
    ROW(str("cold start on a real node, most time added, %s", order), percentile(&added, 100), "ms",
        AT_MOST, 50,
        str("p50 %.0f ms, of %.0f ms in all; %d starts", percentile(&added, 50),
            percentile(&whole, 50), STARTS));
}

Test(kubelet, when_the_address_comes_last) {
    report_starts(NULL, "address last");
}

Test(kubelet, when_the_port_opens_last) {
    report_starts("['--startup-delay', '2s']", "port last");
}
