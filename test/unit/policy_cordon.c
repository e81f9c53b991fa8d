#include "policy/claim_choice.h"
#include "policy/match.h"
#include "scene.h"

SCENE_SUITE(cordon);

static Worker *parked_on(Cordon cordon, Millis age) {
    Worker *worker = scene_parked(age);
    SCENE_CHANGE(worker, worker->cordon = cordon);
    return worker;
}

static const Worker *next_parked(const Worker *after) {
    return match_next_parked(scene.org, after, DEFAULT_PROFILE, scene.at.now);
}

Test(cordon, hands_its_workers_out_last_and_the_most_recent_first) {
    const Worker *newest = parked_on(CORDON_AFTER_SCHEDULING, 1), *oldest = scene_parked(4);
    const Worker *older = parked_on(CORDON_TOLERATED, 3), *newer = scene_parked(2);
    org_reindex_workers(scene.org);
    cr_assert(next_parked(NULL) == newer && next_parked(newer) == oldest &&
              next_parked(oldest) == newest && next_parked(newest) == older);
}

Test(cordon, is_avoided_by_replicas_that_race) {
    Worker *cordoned = parked_on(CORDON_AFTER_SCHEDULING, 1), *elsewhere = scene_parked(2);
    cordoned->uid = uid_of("00000001");
    elsewhere->uid = uid_of("00000002");
    Contention contention = {0};
    for (int i = 0; i < 3; i++)
        contention_note_lost_race(&contention, 0, scene.at.now);
    cr_assert_eq(claim_choice(scene.org, DEFAULT_PROFILE, &contention, scene.at.now), elsewhere);
}

Test(cordon, moves_the_pin_to_a_worker_elsewhere) {
    scene_pool("'pinFloorWorkers': true");
    scene_org("'defaultWorkerMinHotIdle': 2");
    Worker *pinned = parked_on(CORDON_AFTER_SCHEDULING, 2 * SECOND);
    pinned->lifecycle.evictable = false;
    const Worker *other = scene_parked(3 * SECOND);
    ASSERT_MOVE(scene_plan(), pinned, CAUSE_UNPINNED);
    ASSERT_MOVE(scene_plan(), other, CAUSE_PINNED);
}

Test(cordon, leaves_the_floor_its_worker_until_there_is_another) {
    scene_org("'defaultWorkerMinHotIdle': 1");
    const Worker *cordoned = parked_on(CORDON_AFTER_SCHEDULING, HOUR);
    ASSERT_COUNT(scene_plan()->step_count, 0);
    const Worker *older = scene_parked(2 * HOUR);
    ASSERT_MOVE(scene_plan(), cordoned, CAUSE_EXPIRED);
    ASSERT_MOVE(scene_plan(), older, CAUSE_NONE);
}

Test(cordon, lets_no_fresh_worker_there_push_out_an_expired_one_elsewhere) {
    scene_org("'defaultWorkerMinHotIdle': 1");
    parked_on(CORDON_AFTER_SCHEDULING, 1);
    scene_parked(HOUR);
    ASSERT_COUNT(scene_plan()->step_count, 0);
}

Test(cordon, has_its_workers_go_first_over_the_ceiling) {
    scene_org("'maxHotIdle': {'workers': 1}");
    const Worker *cordoned = parked_on(CORDON_AFTER_SCHEDULING, 1), *older = scene_parked(2);
    ASSERT_MOVE(scene_plan(), cordoned, CAUSE_OVER_CEILING);
    ASSERT_MOVE(scene_plan(), older, CAUSE_NONE);
}

/* Carries plans out until one is empty. New workers land as `landing` says, and are expired. */
static int64_t starts_until_at_rest(Cordon landing) {
    scene.at.may_prewarm = true;
    for (int64_t starts = 0; starts < 20;) {
        const Plan *plan = scene_plan();
        if (!plan->step_count)
            return starts;
        for (const Step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
            starts += step->kind == STEP_SPAWN;
            if (step->kind == STEP_SPAWN)
                parked_on(landing, HOUR);
            else
                scene_remove_worker(step->worker);
        }
    }
    return -1;
}

static int64_t parked_elsewhere(void) {
    int64_t count = 0;
    WORKERS_FOREACH(worker, scene.org, WORKER_HOT_IDLE)
        count += !worker->cordon;
    return count;
}

static void start_over(int prewarm, int floor, int cordoned, Millis age) {
    while (scene.org->workers[WORKER_HOT_IDLE].first)
        scene_remove_worker(scene.org->workers[WORKER_HOT_IDLE].first);
    scene_pool("'maxWorkers': 100");
    scene_org(str("'prewarm': %d, 'defaultWorkerMinHotIdle': %d", prewarm, floor));
    while (cordoned--)
        parked_on(CORDON_AFTER_SCHEDULING, age);
}

Test(cordon, has_prewarm_replace_its_workers_once_wherever_the_replacements_land) {
    for (int prewarm = 0; prewarm <= 3; prewarm++)
        for (int floor = 0; floor <= 4; floor++)
            for (int cordoned = prewarm; cordoned <= 7; cordoned++)
                for (Millis age = 0; age <= 2 * HOUR; age += 2 * HOUR) {
                    start_over(prewarm, floor, cordoned, age);
                    ASSERT_COUNT(starts_until_at_rest(CORDON_NONE), prewarm);
                    ASSERT_COUNT(parked_elsewhere(), prewarm);
                    start_over(prewarm, floor, cordoned, age);
                    ASSERT_COUNT(starts_until_at_rest(CORDON_TOLERATED), prewarm);
                }
}

Test(cordon, keeps_a_worker_whose_replacement_has_no_room) {
    static const char *const LIMITS[] = {"'maxWorkers': 1", "'maxHotIdle': {'workers': 1}"};
    parked_on(CORDON_AFTER_SCHEDULING, HOUR);
    scene.at.may_prewarm = true;
    for (size_t i = 0; i < COUNT_OF(LIMITS); i++) {
        scene_org(str("'prewarm': 1, %s", LIMITS[i]));
        ASSERT_COUNT(scene_plan()->step_count, 0);
    }
}
