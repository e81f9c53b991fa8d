/* Private to kube/: a queue in which flows take turns, and each flow keeps its order. */
#pragma once

/* Embedded in whatever waits. */
typedef struct FairQueueEntry {
    void *owner;
    struct Flow *flow;
    struct FairQueueEntry *prev, *next;
} FairQueueEntry;

/* Starts zeroed, and holds no memory while it is empty. */
typedef struct FairQueue {
    struct Flow *flows;
} FairQueue;

/* Appends the entry to the flow of that name. */
void fair_queue_add(FairQueue *queue, const char *name, FairQueueEntry *entry);
void fair_queue_remove(FairQueue *queue, FairQueueEntry *entry);

/* Removes the first entry of the flow whose turn it is, and returns its owner. NULL if the queue is
 * empty. */
void *fair_queue_next(FairQueue *queue);
