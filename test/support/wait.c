#include "support/wait.h"

#include "base/loop.h"
#include "support/call.h"

#include <event2/event.h>

void wait_turn(void) {
    calls_advance(10);
    event_base_loop(loop_base(), EVLOOP_NONBLOCK);
}

void wait_for(Millis duration) {
    for (Millis end = clock_steady() + duration; clock_steady() < end;)
        wait_turn();
}

bool wait_again(Millis since, Millis limit) {
    Millis waited = clock_steady() - since;
    if (waited > limit)
        return false;
    wait_for(millis_min(10 + waited / 4, 250));
    return true;
}
