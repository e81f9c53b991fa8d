#include "kube/turns.h"

#include "base/collections.h"
#include "base/text.h"

/* The table keeps the order of insertion, which is the order of service. */
typedef struct Flow {
    char *name;
    Turn *waiting;
    UT_hash_handle hh;
} Flow;

static void join_at_back(Turns *turns, Flow *flow) {
    HASH_ADD_KEYPTR(hh, turns->flows, flow->name, strlen(flow->name), flow);
}

void turns_add(Turns *turns, const char *name, Turn *turn) {
    HASH_FIND_STR(turns->flows, name, turn->flow);
    if (!turn->flow) {
        turn->flow = NEW(Flow, .name = text_copy(name));
        join_at_back(turns, turn->flow);
    }
    DL_APPEND(turn->flow->waiting, turn);
}

void turns_remove(Turns *turns, Turn *turn) {
    Flow *flow = TAKE(turn->flow);
    DL_DELETE(flow->waiting, turn);
    if (flow->waiting)
        return;
    HASH_DEL(turns->flows, flow);
    free(flow->name);
    free(flow);
}

void *turns_next(Turns *turns) {
    Flow *flow = turns->flows;
    if (!flow)
        return NULL;
    if (flow->hh.next) {
        HASH_DEL(turns->flows, flow);
        join_at_back(turns, flow);
    }
    Turn *turn = flow->waiting;
    turns_remove(turns, turn);
    return turn->owner;
}
