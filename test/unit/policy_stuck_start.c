#include "policy/failure_hold.h"
#include "policy/stuck_start.h"
#include "scene.h"

SCENE_SUITE(stuck_start);

static Worker *starting(void) {
    return scene_worker(WORKER_RESERVED, DEFAULT_PROFILE, 0);
}

Test(stuck_start, a_pod_without_a_node_gets_longer_if_one_is_likely_to_come) {
    Worker *worker = starting();
    ASSERT_COUNT(stuck_start_from(worker, 0, false), scene.at.now + STUCK_PATIENCE);
    ASSERT_COUNT(stuck_start_from(worker, 0, true), scene.at.now + NEW_NODE_PATIENCE);
    worker->pod_status.nominated = true;
    ASSERT_COUNT(stuck_start_from(worker, 0, false), scene.at.now + NEW_NODE_PATIENCE);
}

Test(stuck_start, a_pod_on_a_node_is_stuck_only_by_its_containers_or_its_hook) {
    Worker *worker = starting();
    worker->pod_status.scheduled_at = scene.at.now;
    ASSERT_COUNT(stuck_start_from(worker, 0, false), NEVER);
    ASSERT_COUNT(stuck_start_from(worker, scene.at.now, true), scene.at.now + STUCK_PATIENCE);
    worker->pod_status.stuck = true;
    cr_assert_leq(stuck_start_from(worker, 0, true), scene.at.now);
}

Test(stuck_start, a_pod_of_an_old_version_says_nothing_about_the_org) {
    const Worker *worker = starting();
    scene_org("'image': 'worker:2'");
    ASSERT_COUNT(stuck_start_from(worker, 0, false), NEVER);
}

SCENE_SUITE(failure_hold);

Test(failure_hold, outlasts_each_back_off_and_ends_with_the_version) {
    ASSERT_COUNT(failure_hold_until(&scene.history, scene.org), 0);
    for (int failures = 1; failures <= 20; failures++) {
        history_note_failure(&scene.history, starting(), NO_REFUSAL, scene.at.now);
        Millis hold = failure_hold_until(&scene.history, scene.org) - scene.at.now;
        cr_assert(failures == 1 ? hold == 20 * SECOND : hold > 30 * SECOND && hold <= 5 * MINUTE);
        scene.at.now = backoff_until(&scene.history.failed_starts, scene.org);
    }
    scene_org("'image': 'worker:2'");
    ASSERT_COUNT(failure_hold_until(&scene.history, scene.org), 0);
}
