#include "reconcile/activate.h"

#include "fleet/hook.h"
#include "reconcile/task.h"

typedef struct Activator {
    Task task;
    Millis started;
    unsigned errors; /* answers in a row that were 5xx, other than 503 */
} Activator;

/* 25 ms for the first five seconds, then half a percent of the time so far. When very many workers
 * boot at once, all of them together get about 2,000 attempts a second. A hook that reports errors
 * is soon down to one attempt a second. */
static Millis pause_between_attempts(const Activator *activator) {
    Millis own = millis_clamp((clock_steady() - activator->started) / 200, 25, SECOND);
    if (activator->errors)
        own = millis_max(own, backoff_delay(activator->errors, 25, SECOND));
    return millis_max(own, activator->task.leader->activations / 2);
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
    if (worker && leader_worker_state(worker)->activation == ACTIVATION_TRYING)
        leader_worker_state(worker)->activation = ACTIVATION_UNTRIED;
    task->leader->activations--;
}

/* A worker that is warming up answers 503, takes its time over the call, or does not listen yet.
 * One whose pod is Ready should be listening. */
static bool is_warming_up(const Worker *worker, const HttpResponse *response) {
    if (hook_status(response))
        return hook_status(response) == 503;
    return !worker->pod_status.ready || (response->timed_out && !response->unsent);
}

static void try_again(Activator *activator, Worker *worker, const HttpResponse *response) {
    Millis *failing_since = &leader_worker_state(worker)->hook_failing_since;
    bool failing = !is_warming_up(worker, response);
    if (failing != (*failing_since != 0)) {
        *failing_since = failing ? clock_wall() : 0;
        leader_enqueue_org(activator->task.leader, worker->org, 0);
    }
    activator->errors = failing && hook_status(response) ? activator->errors + 1 : 0;
    timer_start(activator->task.timer, pause_between_attempts(activator));
}

static void on_answer(const HttpResponse *response, void *context) {
    Activator *activator = context;
    Task *task = &activator->task;
    task->hook = NULL;
    Worker *worker = task_worker(task);
    if (!worker) {
        task_free(task);
        return;
    }
    LeaderWorkerState *state = leader_worker_state(worker);
    bool succeeded = hook_succeeded(response);
    text_replace(&state->activation_error,
                 succeeded ? NULL : hook_failure(TOKEN_ACTIVATE, response).message);
    if (!hook_status(response) || hook_status(response) >= 500) {
        try_again(activator, worker, response);
        return;
    }
    state->activation = succeeded ? ACTIVATION_DONE : ACTIVATION_REFUSED;
    state->hook_failing_since = 0;
    leader_enqueue_org(task->leader, worker->org, 0);
    task_free(task);
}

static void attempt(void *context) {
    Task *task = context;
    const Worker *worker = task_worker(task);
    if (!worker || worker_is_leaving(worker) || worker->lifecycle.activated_at || !worker->ip ||
        !worker->activate_hook)
        task_free(task);
    else if (!fleet_key(task->leader->fleet) || !leader_elector_is_leading(task->leader->elector))
        timer_start(task->timer, SECOND);
    else
        task->hook = hook_call(task->leader->fleet, worker, TOKEN_ACTIVATE,
                               timeouts_of_attempt(context), on_answer, task);
}

void activation_start(Leader *leader, Worker *worker) {
    const Org *org = worker->org;
    Activator *activator =
        task_new(sizeof *activator, leader, org->pool, org->key, worker->name, &worker->uid);
    activator->started = clock_steady();
    activator->task.unmark = unmark;
    activator->task.timer = timer_new(attempt, activator);
    leader_worker_state(worker)->activation = ACTIVATION_TRYING;
    leader->activations++;
    attempt(activator);
}
