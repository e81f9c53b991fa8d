/* Private to kube/: a queue in which flows take turns, and each flow keeps its order. */
#pragma once

/* Embedded in whatever waits. */
typedef struct Turn {
    void *owner;
    struct Flow *flow;
    struct Turn *prev, *next;
} Turn;

/* Starts zeroed, and holds no memory while it is empty. */
typedef struct Turns {
    struct Flow *flows;
} Turns;

/* Puts the turn at the end of the flow of that name. */
void turns_add(Turns *turns, const char *name, Turn *turn);
void turns_remove(Turns *turns, Turn *turn);

/* Removes the next turn and returns its owner, or NULL. */
void *turns_next(Turns *turns);
