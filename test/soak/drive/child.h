/* A process that the soak started, and that dies with it. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct SoakProcess {
    pid_t pid;  /* 0 unless it runs */
    int status; /* once it has ended: its exit status, or 128 plus the signal */
    FILE *log;
} SoakProcess;

/* Its output is appended to LABEL.log in the run's folder. */
void child_start(SoakProcess *child, const char *label, const char *const words[]);

/* Whether it has ended since the last look. */
bool child_reap(SoakProcess *child);

void child_signal(const SoakProcess *child, int signal_number);

/* The next whole line of its output, or NULL for now. It lasts until the next call. */
const char *child_line(const SoakProcess *child);

/* Its resident set in KiB; 0 if unknown. */
long child_memory(const SoakProcess *child);
