#include "kube/fair_queue.h"

#include "base/collections.h"
#include "base/text.h"

/* The table keeps the order of insertion, which is the order of service. */
typedef struct Flow {
    char *name;
    FairQueueEntry *waiting;
    UT_hash_handle hh;
} Flow;

static void append_flow(FairQueue *queue, Flow *flow) {
    HASH_ADD_KEYPTR(hh, queue->flows, flow->name, strlen(flow->name), flow);
}

void fair_queue_add(FairQueue *queue, const char *name, FairQueueEntry *entry) {
    HASH_FIND_STR(queue->flows, name, entry->flow);
    if (!entry->flow) {
        entry->flow = NEW(Flow, .name = text_copy(name));
        append_flow(queue, entry->flow);
    }
    DL_APPEND(entry->flow->waiting, entry);
}

void fair_queue_remove(FairQueue *queue, FairQueueEntry *entry) {
    Flow *flow = TAKE(entry->flow);
    DL_DELETE(flow->waiting, entry);
    if (flow->waiting)
        return;
    HASH_DEL(queue->flows, flow);
    free(flow->name);
    free(flow);
}

void *fair_queue_next(FairQueue *queue) {
    Flow *flow = queue->flows;
    if (!flow)
        return NULL;
    if (flow->hh.next) {
        HASH_DEL(queue->flows, flow);
        append_flow(queue, flow);
    }
    FairQueueEntry *entry = flow->waiting;
    fair_queue_remove(queue, entry);
    return entry->owner;
}
