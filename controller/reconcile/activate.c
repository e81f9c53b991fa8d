#include "reconcile/activate.h"

#include "fleet/hook.h"
#include "reconcile/task.h"

typedef struct Activator {
    Task task;
    Millis started;
} Activator;

/* 25 ms for the first five seconds, then half a percent of the time so far. When very many workers
 * boot at once, all of them together get about 2,000 attempts a second. */
static Millis pause_between_attempts(const Activator *activator) {
    Millis own = millis_clamp((clock_steady() - activator->started) / 200, 25, SECOND);
    return millis_max(own, activator->task.term->activations / 2);
}

/* A new pod's network may drop packets at first, and a call may hang where the next would not. But
 * an activation may also load data, so attempts get longer as the start goes on. */
static HookTimeouts timeouts_of_attempt(const Activator *activator) {
    Millis so_far = clock_steady() - activator->started;
    return (HookTimeouts){.connect = millis_clamp(so_far / 8, 200, 5 * SECOND),
                          .whole = millis_clamp(2 * so_far, 10 * SECOND, 5 * MINUTE)};
}

static void unmark(Task *task) {
    Worker *worker = task_worker(task);
    if (worker && worker->activation == ACTIVATION_TRYING)
        worker->activation = ACTIVATION_UNTRIED;
    task->term->activations--;
}

static void on_answer(const HttpResponse *response, void *context) {
    Activator *activator = context;
    Task *task = &activator->task;
    task->hook = NULL;
    Worker *worker = task_worker(task);
    if (worker && hook_succeeded(response)) {
        worker->activation = ACTIVATION_DONE;
        free(TAKE(worker->activation_error));
    } else if (worker) {
        text_replace(&worker->activation_error, hook_failure(TOKEN_ACTIVATE, response).message);
        if (response->status / 100 != 4) {
            timer_start(task->timer, pause_between_attempts(activator));
            return;
        }
        worker->activation = ACTIVATION_REFUSED;
    }
    if (worker)
        term_review_org(task->term, worker->org, 0);
    task_free(task);
}

static void attempt(void *context) {
    Task *task = context;
    const Worker *worker = task_worker(task);
    if (!worker || worker_is_leaving(worker) || worker->standing.activated_at || !worker->ip ||
        !worker->activate_hook)
        task_free(task);
    else if (!fleet_key(task->term->fleet) || !lease_held(task->term->lease))
        timer_start(task->timer, SECOND);
    else
        task->hook = hook_call(task->term->fleet, worker, TOKEN_ACTIVATE,
                               timeouts_of_attempt(context), on_answer, task);
}

void activation_start(Term *term, Worker *worker) {
    const Org *org = worker->org;
    Activator *activator =
        task_new(sizeof *activator, term, org->pool, org->key, worker->name, &worker->uid);
    activator->started = clock_steady();
    activator->task.unmark = unmark;
    activator->task.timer = timer_new(attempt, activator);
    worker->activation = ACTIVATION_TRYING;
    term->activations++;
    attempt(activator);
}
