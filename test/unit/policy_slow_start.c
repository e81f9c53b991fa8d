/* Starts that are far slower than usual, and requests that may be retries. */
#include "scene.h"

SCENE_SUITE(slow_starts);

static void succeed_in(Millis took) {
    Worker *worker = scene_parked(took);
    worker->lifecycle.activated_at = scene.at.now;
    history_note_success(&scene.history, worker);
    scene_remove_worker(worker);
}

static Worker *start_for_request(void) {
    Worker *start = scene_worker(WORKER_RESERVED, DEFAULT_PROFILE, 0);
    start->lifecycle.request = scene_request(PURPOSE_SESSION, DEFAULT_PROFILE, 0)->name;
    return start;
}

static void run_for(Millis duration) {
    for (Millis end = scene.at.now + duration; scene.at.now < end; scene.at.now += SECOND) {
        const Plan *plan = scene_plan();
        for (size_t i = 0; i < plan->step_count; i++)
            scene_apply(plan, &plan->steps[i]);
    }
}

Test(slow_starts, get_a_second_start_and_go_once_that_has_succeeded) {
    succeed_in(200);
    const Worker *stuck = start_for_request();
    run_for(5 * SECOND);
    ASSERT_COUNT(org_starting_count(scene.org), 1);
    run_for(2 * SECOND);
    ASSERT_COUNT(org_starting_count(scene.org), 2);
    ASSERT_COUNT(stuck->lifecycle.state, WORKER_IDLE);
    succeed_in(200);
    ASSERT_MOVE(scene_plan(), stuck, CAUSE_TOO_SLOW);
}

Test(slow_starts, are_not_adopted_by_a_later_call_or_a_readiness_request) {
    succeed_in(200);
    scene_worker(WORKER_IDLE, DEFAULT_PROFILE, 0);
    scene.at.now += 10 * SECOND;
    for (RequestPurpose purpose = PURPOSE_SESSION; purpose <= PURPOSE_READY; purpose++) {
        WorkerRequest *request = scene_request(purpose, DEFAULT_PROFILE, 0);
        cr_assert(step_for(scene_plan(), STEP_SPAWN, request));
        scene_remove_request(request);
    }
}

Test(slow_starts, cost_few_more_pods_when_all_are_slow) {
    scene_pool("'maxWorkers': 100");
    succeed_in(200);
    for (int i = 0; i < 50; i++)
        start_for_request();
    run_for(3 * MINUTE);
    ASSERT_COUNT(org_starting_count(scene.org), 53);
}

Test(slow_starts, are_replaced_at_a_cap_only_if_their_version_is_known_to_be_faster) {
    scene_org("'maxWorkers': 1");
    const Worker *stuck = start_for_request();
    scene.at.now += 5 * MINUTE;
    ASSERT_COUNT(scene_plan()->step_count, 0);
    succeed_in(6 * MINUTE / 10);
    ASSERT_MOVE(scene_plan(), stuck, CAUSE_TOO_SLOW);
}

Test(slow_starts, of_a_new_version_get_longer) {
    succeed_in(200);
    scene.at.pool_pace = scene.history.pace;
    scene_org("'image': 'worker:2'");
    start_for_request();
    run_for(29 * SECOND);
    ASSERT_COUNT(org_starting_count(scene.org), 1);
}

SCENE_SUITE(retries);

Test(retries, through_another_shim_wait_a_moment_for_their_own_start) {
    start_for_request();
    WorkerRequest *first = scene.org->requests;
    first->shim = (ShimId){"first"};
    scene.at.now += SECOND;
    WorkerRequest *second = scene_request(PURPOSE_SESSION, DEFAULT_PROFILE, 0);
    second->since = scene.at.now;
    second->shim = first->shim;
    ASSERT_COUNT(plan_decision(scene_plan(), second)->kind, DECISION_SPAWN);
    second->shim = (ShimId){"second"};
    ASSERT_COUNT(plan_decision(scene_plan(), second)->kind, DECISION_MAY_BE_RETRY);
    scene_remove_request(first);
    ASSERT_COUNT(plan_decision(scene_plan(), second)->kind, DECISION_STARTING);
}

Test(retries, through_another_shim_are_known_even_if_their_first_request_has_no_start_yet) {
    WorkerRequest *first = scene_request(PURPOSE_SESSION, DEFAULT_PROFILE, 0),
                  *second = scene_request(PURPOSE_SESSION, DEFAULT_PROFILE, 0);
    first->shim = (ShimId){"first"};
    first->since = scene.at.now - SECOND;
    second->since = scene.at.now;
    ASSERT_COUNT(plan_decision(scene_plan(), first)->kind, DECISION_SPAWN);
    ASSERT_COUNT(plan_decision(scene_plan(), second)->kind, DECISION_MAY_BE_RETRY);
}

Test(retries, that_pass_too_few_starts_among_themselves_get_one_more_each_second) {
    start_for_request();
    scene.org->requests->shim = (ShimId){"first"};
    scene.at.now += SECOND;
    for (int i = 0; i <= 5; i++) {
        WorkerRequest *newest = scene_request(PURPOSE_SESSION, DEFAULT_PROFILE, 0);
        newest->since = scene.at.now;
        const Plan *plan = scene_plan();
        ASSERT_COUNT(plan_decision(plan, newest)->kind,
                     i == 4 ? DECISION_SPAWN : DECISION_MAY_BE_RETRY);
        scene.history.shortage = plan_shortage(plan);
        scene.at.now += 300;
        scene_remove_request(newest);
        scene.history.shortage = plan_shortage(scene_plan());
        scene.at.now += 10;
    }
}
