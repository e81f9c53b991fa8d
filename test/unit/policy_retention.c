/* What ends a parked worker's stay, other than its TTL. */
#include "scene.h"

SCENE_SUITE(retention);

Test(retention, reaps_one_outdated_worker_a_turn_and_the_longest_idle_first) {
    const Worker *older = scene_parked(2 * SECOND);
    scene_parked(SECOND);
    scene_org("'image': 'worker:2'");
    const Plan *plan = scene_plan();
    ASSERT_COUNT(plan->step_count, 1);
    ASSERT_MOVE(plan, older, CAUSE_OUTDATED);
    cr_assert(plan->awaits[POOL_QUEUE_REAP]);
    scene.at.may_reap = false;
    ASSERT_COUNT(scene_plan()->step_count, 0);
}

Test(retention, retires_the_idle_of_a_deleted_org_and_leaves_its_sessions) {
    scene_org("'defaultWorkerMinHotIdle': 5");
    const Worker *parked = scene_parked(0);
    const Worker *starting = scene_worker(WORKER_IDLE, DEFAULT_PROFILE, 0);
    const Worker *hot = scene_worker(WORKER_HOT, DEFAULT_PROFILE, 0);
    scene.org->meta.deleting = true;
    ASSERT_MOVE(scene_plan(), parked, CAUSE_DRAINED);
    ASSERT_MOVE(scene_plan(), starting, CAUSE_DRAINED);
    ASSERT_MOVE(scene_plan(), hot, CAUSE_NONE);
}

Test(retention, keeps_the_workers_of_an_org_that_is_merely_not_seen_yet) {
    const Worker *parked = scene_parked(HOUR);
    org_decode(scene.org, NULL, scene.at.now);
    org_resolve(scene.org, SCENE_KEY);
    ASSERT_MOVE(scene_plan(), parked, CAUSE_DRAINED);
    scene.org->gone = false;
    ASSERT_MOVE(scene_plan(), parked, CAUSE_NONE);
}

Test(retention, ignores_a_pod_that_has_the_labels_but_another_owner) {
    Worker *impostor = scene_parked(HOUR);
    SCENE_CHANGE(impostor, impostor->owners.pool = uid_of("another"));
    ASSERT_COUNT(scene_plan()->step_count, 0);
    ASSERT_COUNT(pool_size(scene.pool), 0);
}

Test(retention, drains_the_workers_of_a_pool_that_is_not_created_again) {
    scene_org("'defaultWorkerMinHotIdle': 1");
    Worker *parked = scene_parked(HOUR), *busy = scene_worker(WORKER_HOT, DEFAULT_PROFILE, HOUR);
    parked->owners.worker_set = busy->owners.worker_set = uid_of("set");
    pool_decode(scene.pool, NULL);
    scene.pool->absent_since = scene.at.now;
    org_reindex_workers(scene.org);
    org_resolve(scene.org, SCENE_KEY);
    ASSERT_COUNT(scene_plan()->step_count, 0);

    scene.at.now = scene_plan()->review_at;
    ASSERT_COUNT(scene.at.now - scene.pool->absent_since, 30 * SECOND);
    ASSERT_MOVE(scene_plan(), parked, CAUSE_DRAINED);
    ASSERT_MOVE(scene_plan(), busy, CAUSE_NONE);
}

Test(retention, lets_the_ceiling_beat_the_floor_and_the_ttl) {
    scene_org("'defaultWorkerMinHotIdle': 3, 'maxHotIdle': {'workers': 1}");
    const Worker *older = scene_parked(2), *newer = scene_parked(1);
    ASSERT_MOVE(scene_plan(), older, CAUSE_OVER_CEILING);
    ASSERT_MOVE(scene_plan(), newer, CAUSE_NONE);
}

Test(retention, takes_the_longest_idle_over_the_ceiling_even_if_they_would_fit) {
    scene_org("'maxHotIdle': {'cpu': 2}");
    const Worker *oldest = scene_parked(3);
    const Worker *large = scene_worker(WORKER_HOT_IDLE, LARGE_PROFILE, 2);
    const Worker *newest = scene_parked(1);
    ASSERT_MOVE(scene_plan(), oldest, CAUSE_OVER_CEILING);
    ASSERT_MOVE(scene_plan(), large, CAUSE_OVER_CEILING);
    ASSERT_MOVE(scene_plan(), newest, CAUSE_NONE);
}

Test(retention, does_not_evict_others_for_a_worker_that_can_never_fit) {
    scene_org("'maxHotIdle': {'cpu': '1500m'}");
    const Worker *small = scene_parked(2);
    const Worker *large = scene_worker(WORKER_HOT_IDLE, LARGE_PROFILE, 1);
    ASSERT_MOVE(scene_plan(), large, CAUSE_OVER_CEILING);
    ASSERT_MOVE(scene_plan(), small, CAUSE_NONE);
}

Test(retention, retires_an_old_worker_once_it_is_parked_floor_or_not) {
    scene_pool("'maxWorkerAge': '24h'");
    scene_org("'defaultWorkerMinHotIdle': 1");
    const Worker *parked = scene_parked(24 * HOUR);
    const Worker *hot = scene_worker(WORKER_HOT, DEFAULT_PROFILE, 25 * HOUR);
    ASSERT_MOVE(scene_plan(), parked, CAUSE_TOO_OLD);
    ASSERT_MOVE(scene_plan(), hot, CAUSE_NONE);
}

Test(retention, pins_just_the_workers_that_a_floor_counts_on) {
    scene_pool("'pinFloorWorkers': true");
    scene_org("'defaultWorkerMinHotIdle': 1");
    Worker *older = scene_parked(20 * SECOND), *newer = scene_parked(10 * SECOND);
    older->lifecycle.evictable = false;
    const Plan *plan = scene_plan();
    ASSERT_MOVE(plan, older, CAUSE_UNPINNED);
    ASSERT_MOVE(plan, newer, CAUSE_PINNED);
    const WorkerLifecycle *pinned = &step_for(plan, STEP_MOVE, newer)->transition.to;
    cr_assert_not(pinned->evictable);
    ASSERT_COUNT(pinned->since, newer->lifecycle.since);
}
