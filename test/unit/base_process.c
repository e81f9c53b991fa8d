/* Flags, logs and timers. */
#include "base/flags.h"
#include "base/log.h"
#include "support/scratch.h"
#include "support/wait.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct ExitResult {
    int status;
    const char *output;
} ExitResult;

/* Skips the exit handlers that belong to the test's own process. */
static void leave_at_once(int status, void *context) {
    (void)context;
    fflush(NULL);
    _exit(status);
}

/* Runs a function in a process of its own, which it may end. */
static ExitResult outcome_of(Callback *run, void *context) {
    int file = memfd_create("output", 0);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        dup2(file, STDOUT_FILENO);
        dup2(file, STDERR_FILENO);
        on_exit(leave_at_once, NULL);
        run(context);
        exit(EXIT_SUCCESS);
    }
    int status;
    waitpid(child, &status, 0);
    return (ExitResult){WEXITSTATUS(status), file_text(str("/proc/self/fd/%d", file))};
}

static void parse_flags(void *context) {
    char **argv = context;
    int argc = 0;
    while (argv[argc])
        argc++;
    const char *namespace = "default", *level = NULL, *all = NULL;
    const Flag flags[] = {{"namespace", "NAME", "where to look", &namespace, 'n'},
                          {"level", "low|high", "how loud", &level, 0},
                          {"all", NULL, "everywhere", &all, 'A'},
                          {0}};
    flags_parse(&(Command){"tool", "Does things.", .flags = (const Flag *const[]){flags, NULL}},
                argc, argv);
    printf("%s %s %s", namespace, text_or(level, "-"), text_or(all, "-"));
}

#define WITH_FLAGS(...) outcome_of(parse_flags, (const char *[]){"tool", __VA_ARGS__, NULL})

Test(flags, take_long_short_and_joined_forms) {
    ASSERT_TEXT(WITH_FLAGS("--level", "low").output, "default low -");
    ASSERT_TEXT(WITH_FLAGS("-An", "acme", "--level=high").output, "acme high true");
}

static void assert_refused(ExitResult outcome, const char *cause) {
    ASSERT_COUNT(outcome.status, EXIT_USAGE);
    ASSERT_COUNT(occurrences(outcome.output, "\n"), 1);
    ASSERT_CONTAINS(outcome.output, cause);
}

Test(flags, refuse_a_wrong_command_line_in_one_line) {
    assert_refused(WITH_FLAGS("--loud"), "unknown flag --loud");
    assert_refused(WITH_FLAGS("-Ax"), "unknown flag -x");
    assert_refused(WITH_FLAGS("--namespace"), "--namespace needs a value");
    assert_refused(WITH_FLAGS("--level", "lo"), "--level takes low|high, not \"lo\"");
    assert_refused(WITH_FLAGS("stray"), "unexpected argument \"stray\"");
}

Test(flags, offer_help_with_defaults_and_the_version) {
    ExitResult help = WITH_FLAGS("--help");
    ASSERT_COUNT(help.status, 0);
    ASSERT_CONTAINS(help.output, "-n, --namespace NAME");
    ASSERT_CONTAINS(help.output, "(default: default)");
    ASSERT_TEXT(WITH_FLAGS("--version").output, "tool " HOTPOOL_VERSION "\n");
}

static void write_logs(void *format) {
    log_configure(LOG_LEVEL_INFO, *(LogFormat *)format);
    LOG_DEBUG("hidden");
    LOG_WARN("parked", "org", "acme", "absent", NULL, "note", "a\nlevel=error \"x\" \x1b[1m\xff");
}

Test(log, keeps_anyones_text_within_one_line) {
    const char *output = outcome_of(write_logs, &(LogFormat){LOG_FORMAT_TEXT}).output;
    ASSERT_CONTAINS(
        output, "Z warn  parked org=acme note=\"a\\nlevel=error \\\"x\\\" \\u001b[1m\uFFFD\"\n");
    ASSERT_COUNT(occurrences(output, "\n"), 1);
}

Test(log, writes_valid_json_whatever_the_text) {
    Json *line = scratch_tree(
        json_parse_trusted(outcome_of(write_logs, &(LogFormat){LOG_FORMAT_JSON}).output));
    Millis time;
    cr_assert(timestamp_parse(JSON_STRING(line, "time"), &time));
    ASSERT_TEXT(JSON_STRING(line, "msg"), "parked");
    ASSERT_TEXT(JSON_STRING(line, "note"), "a\nlevel=error \"x\" \x1b[1m\uFFFD");
    ASSERT_COUNT(json_object_object_length(line), 5);
}

static void count_firing(void *count) {
    ++*(int *)count;
}

Test(timer, keeps_the_earlier_time_only_when_started_within) {
    int fired = 0;
    Timer *timer = timer_new(count_firing, &fired);
    timer_start(timer, 0);
    timer_start_within(timer, HOUR);
    EVENTUALLY(fired == 1);
    cr_assert_not(timer_running(timer));

    timer_start(timer, 0);
    timer_start(timer, HOUR);
    CONSISTENTLY(30, fired == 1);
    timer_start(timer, NEVER - clock_steady());
    cr_assert_not(timer_running(timer));
    timer_free(timer);
}
