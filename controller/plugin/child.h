/* Processes that the plugin starts. None outlives it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* As shells report them. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

typedef struct ChildProcess {
    pid_t pid;  /* 0 once it has ended */
    int status; /* then its exit status, or 128 plus the signal */
} ChildProcess;

/* Shares the plugin's terminal. `variables` holds names and values in turn, ended by NULL. */
ChildProcess child_start(char *const words[], const char *const variables[]);

/* Writes to `output`. It has its own process group, so the terminal's Ctrl-C does not reach it. */
ChildProcess child_start_background(const char *const words[], int output);

bool child_is_running(ChildProcess *child);
void child_kill(ChildProcess *child);
