/* One call for a session or for readiness, and all that its client then does with the session. It
 * records what it saw as one line of calls.jsonl, and checks nothing. */
#pragma once

#include "behaviors.h"
#include "soak_client.h"

typedef struct ClientTaskOptions {
    SoakClient *client;
    const ClientBehavior *behavior;
    /* Optional. Once it has a session it counts this down, and stays until that reaches 0. */
    int *awaited;
    void (*done)(bool served, void *context);
    void *context;
} ClientTaskOptions;

/* It frees itself after `done`. */
void client_task_start(const ClientTaskOptions *options);
