#include "telemetry/process.h"

#include "base/clock.h"
#include "telemetry/metrics.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static Metric build = {.name = "hotpool_build_info",
                       .help = "Always 1; the label tells the version.",
                       .type = METRIC_GAUGE,
                       .labels = {"version"}};
static Metric start_time = {.name = "process_start_time_seconds",
                            .help = "When the process started, since the Unix epoch.",
                            .type = METRIC_GAUGE};
static Metric cpu = {.name = "process_cpu_seconds_total",
                     .help = "User and system CPU time spent.",
                     .type = METRIC_COUNTER};
static Metric resident = {
    .name = "process_resident_memory_bytes", .help = "Resident memory.", .type = METRIC_GAUGE};
static Metric open_fds = {
    .name = "process_open_fds", .help = "Open file descriptors.", .type = METRIC_GAUGE};
static Metric max_fds = {
    .name = "process_max_fds", .help = "The limit on file descriptors.", .type = METRIC_GAUGE};

static Millis started;

__attribute__((constructor)) static void note_start(void) {
    started = clock_wall();
}

static void collect_memory(void) {
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return;
    char line[128], *rest;
    if (fgets(line, sizeof line, file) && strtod(line, &rest) > 0)
        metric_set(&resident, NULL, strtod(rest, NULL) * (double)sysconf(_SC_PAGESIZE));
    (void)fclose(file);
}

static void collect_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        metric_set(&max_fds, NULL, (double)limit.rlim_cur);

    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    int count = -1; /* the folder's own */
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    metric_set(&open_fds, NULL, count);
}

void process_metrics_collect(void) {
    metric_set(&build, LABELS(HOTPOOL_VERSION), 1);
    metric_set(&start_time, NULL, (double)started / SECOND);
    metric_set(&cpu, NULL, (double)clock() / CLOCKS_PER_SEC);
    collect_memory();
    collect_descriptors();
}
