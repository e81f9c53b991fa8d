#include "base/loop.h"

#include "base/memory.h"

#include <event2/event.h>
#include <signal.h>

struct Timer {
    struct event *event;
    Callback *fire;
    void *context;
    Millis due;
};

struct event_base *loop_base(void) {
    static struct event_base *base;
    if (!base) {
        struct event_config *config = allocated(event_config_new());
        /* The default clock is coarse, and its cached reading is stale after a long callback. */
        event_config_set_flag(config,
                              EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NO_CACHE_TIME);
        /* No EPOLL_USE_CHANGELIST: it lets one event's EV_ET leak to the socket's next event. */
        base = allocated(event_base_new_with_config(config));
        event_config_free(config);
        (void)signal(SIGPIPE, SIG_IGN);
    }
    return base;
}

void loop_run(void) {
    event_base_loop(loop_base(), EVLOOP_NO_EXIT_ON_EMPTY);
}

void loop_stop(void) {
    event_base_loopbreak(loop_base());
}

static void on_event(evutil_socket_t descriptor, short what, void *context) {
    (void)descriptor, (void)what;
    Timer *timer = context;
    timer->due = NEVER;
    timer->fire(timer->context);
}

void loop_on_termination(Callback *handler, void *context) {
    static const int SIGNALS[] = {SIGTERM, SIGINT};
    static Timer watchers[COUNT_OF(SIGNALS)];
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        watchers[i].fire = handler;
        watchers[i].context = context;
        if (!watchers[i].event)
            watchers[i].event =
                allocated(evsignal_new(loop_base(), SIGNALS[i], on_event, &watchers[i]));
        event_add(watchers[i].event, NULL);
    }
}

Timer *timer_new(Callback *fire, void *context) {
    Timer *timer = NEW(Timer, .fire = fire, .context = context, .due = NEVER);
    timer->event = allocated(evtimer_new(loop_base(), on_event, timer));
    return timer;
}

void timer_free(Timer *timer) {
    if (!timer)
        return;
    event_free(timer->event);
    free(timer);
}

void timer_start(Timer *timer, Millis delay) {
    if (delay > NEVER / 2) {
        timer_stop(timer);
        return;
    }
    delay = millis_max(delay, 0);
    timer->due = clock_steady() + delay;
    const struct timeval timeout = {delay / SECOND, delay % SECOND * 1000};
    event_add(timer->event, &timeout);
}

void timer_start_within(Timer *timer, Millis delay) {
    if (clock_steady() + millis_max(delay, 0) < timer->due)
        timer_start(timer, delay);
}

void timer_fire_before_io(Timer *timer) {
    timer->due = clock_steady();
    event_active(timer->event, EV_TIMEOUT, 1);
}

void timer_stop(Timer *timer) {
    timer->due = NEVER;
    event_del(timer->event);
}

bool timer_running(const Timer *timer) {
    return timer->due != NEVER;
}
