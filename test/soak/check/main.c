/* Judges the records of a soak. It knows hotpool only by its documented behaviour, and is linked
 * with nothing of it but controller/base. */
#include "calls.h"
#include "capacity.h"
#include "logs.h"
#include "processes.h"
#include "sessions.h"

#include <err.h>
#include <unistd.h>

int main(int argc, char *argv[]) {
    if (argc != 2)
        errx(EXIT_FAILURE, "give the folder of a run");
    if (chdir(argv[1]) != 0)
        err(EXIT_FAILURE, "%s", argv[1]);
    calls_load();
    pods_replay();
    sessions_judge_rest();
    capacity_judge_rest();
    logs_judge();
    processes_judge();
    return verdict_report() ? EXIT_SUCCESS : EXIT_FAILURE;
}
