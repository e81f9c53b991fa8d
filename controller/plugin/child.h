/* Processes that the plugin starts. None outlives it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* As shells report them. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

typedef struct Child {
    pid_t pid;  /* 0 once it has ended */
    int status; /* then its exit status, or 128 plus the signal */
} Child;

/* Shares the plugin's terminal. `variables` holds names and values in turn, ended by NULL. */
Child child_start(char *const words[], const char *const variables[]);

/* Writes to `output`, and is out of reach of the terminal's Ctrl-C. */
Child child_start_aside(const char *const words[], int output);

bool child_is_running(Child *child);
void child_kill(Child *child);
