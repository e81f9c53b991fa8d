/* From the decision until its pod is in the cache, a new worker is among its org's workers as a
 * stand-in, so that it counts under both caps however far the watch lags. The stand-in stays while
 * the outcome of the create is unknown.
 *
 * Pods are named POOL-SLOT, with the slot below maxWorkers. A Lease does not stop a paused leader
 * from acting once more, but there are no further names for it to create. */
#include "reconcile/spawn.h"

#include "base/log.h"
#include "model/org_index.h"
#include "model/pod.h"
#include "reconcile/leader_state.h"
#include "reconcile/starts.h"

#include <inttypes.h>

enum {
    MAX_ATTEMPTS = 3,
    MAX_COLLISIONS = 100
};

typedef struct Spawn {
    Leader *leader;
    char *key; /* NAMESPACE/NAME */
    Worker *stand_in;
    Json *pod;
    Retry retry;
    Error trouble; /* with the last create; empty if it was a conflict */
    KubeCall *call;
    Timer *pause;
    UT_hash_handle hh;
} Spawn;

static void send_create(void *context);

static Spawn *find_spawn(const Leader *leader, const char *namespace, const char *name) {
    if (!leader->spawns)
        return NULL;
    AUTO(free) char *key = text_format("%s/%s", namespace, name);
    Spawn *spawn;
    HASH_FIND_STR(leader->spawns, key, spawn);
    return spawn;
}

static void spawn_end(Spawn *spawn) {
    Leader *leader = spawn->leader;
    Org *org = spawn->stand_in->org;
    HASH_DEL(leader->spawns, spawn);
    kube_call_cancel(spawn->call);
    timer_free(spawn->pause);
    json_free(spawn->pod);
    org_remove_worker(spawn->stand_in);
    leader_worker_state_free(spawn->stand_in);
    worker_free(spawn->stand_in);
    free(spawn->key);
    free(spawn);
    leader_enqueue_org(leader, org, 0);
    leader_enqueue_pool(leader, org->pool, 0);
    fleet_schedule_sweep(leader->fleet, org);
}

static void spawn_fail(Spawn *spawn, RefusalCode code, const char *reason, const char *message) {
    start_failed(spawn->leader, spawn->stand_in, refusal_new(code, reason, "%s", message));
    spawn_end(spawn);
}

/* Whoever made the pod, it is in the cache now, and the next plan knows what to do. */
static bool take_in(Spawn *spawn, Json *pod) {
    Fleet *fleet = spawn->leader->fleet;
    if (!fleet_recognises(pod))
        return false;
    leader_pool_state(spawn->stand_in->org->pool)->collisions = 0;
    spawn_end(spawn);
    fleet_offer(fleet, &KUBE_PODS, pod);
    return true;
}

static void skip_foreign_name(Spawn *spawn) {
    Pool *pool = spawn->stand_in->org->pool;
    if (++leader_pool_state(pool)->collisions <
        millis_min(pool->spec.max_workers, MAX_COLLISIONS)) {
        spawn_end(spawn);
        return;
    }
    leader_pool_state(pool)->collisions = 0;
    AUTO(free)
    char *message = text_format("pod %s and others that are not hotpool's hold the pool's names",
                                spawn->stand_in->name);
    spawn_fail(spawn, REFUSAL_CAPACITY_EXHAUSTED, "NamesTaken", message);
}

static void try_again(Spawn *spawn) {
    timer_start(spawn->pause, retry_delay(&spawn->retry, true));
}

static void on_read(const KubeReply *reply, void *context) {
    Spawn *spawn = context;
    spawn->call = NULL;
    if (reply->outcome == KUBE_OK) {
        if (!take_in(spawn, reply->object))
            skip_foreign_name(spawn);
    } else if (reply->outcome == KUBE_NOT_FOUND && spawn->trouble.message[0] &&
               spawn->retry.failures + 1 >= MAX_ATTEMPTS) {
        spawn_fail(spawn, REFUSAL_START_FAILED, "CreateFailed", spawn->trouble.message);
    } else {
        try_again(spawn);
    }
}

static void call_api(Spawn *spawn, KubeRequest request) {
    const Org *org = spawn->stand_in->org;
    request.resource = &KUBE_PODS;
    request.namespace = org->pool->namespace;
    request.flow = org->key;
    request.context = spawn;
    spawn->call = kube_call(fleet_kube(spawn->leader->fleet), &request);
}

static void on_created(const KubeReply *reply, void *context) {
    Spawn *spawn = context;
    spawn->call = NULL;
    switch (reply->outcome) {
    case KUBE_OK:
        if (!take_in(spawn, reply->object))
            spawn_fail(spawn, REFUSAL_START_FAILED, "LabelsChanged",
                       "an admission webhook removed hotpool's labels");
        break;
    case KUBE_CONFLICT:
    case KUBE_UNKNOWN:
        /* Repeated 5xx answers, as from a webhook that is down, fail the start. No answer does not.
         */
        TEXT_SET(spawn->trouble.message, reply->status >= 500 ? reply->message : "");
        call_api(spawn,
                 (KubeRequest){.verb = KUBE_GET, .name = spawn->stand_in->name, .done = on_read});
        break;
    case KUBE_UNSENT:
        try_again(spawn);
        break;
    case KUBE_NOT_FOUND:
    case KUBE_REFUSED:
        if (kube_reply_exceeds_quota(reply))
            spawn_fail(spawn, REFUSAL_CAPACITY_EXHAUSTED, "QuotaExceeded", reply->message);
        else
            spawn_fail(spawn, REFUSAL_START_FAILED, "CreateFailed", reply->message);
        break;
    }
}

/* Every attempt has the same name, so at most one can land. */
static void send_create(void *context) {
    Spawn *spawn = context;

    call_api(spawn, (KubeRequest){.verb = KUBE_CREATE,
                                  .query = "fieldValidation=Strict",
                                  .body = spawn->pod,
                                  .done = on_created});
}

/* Slots are used in rotation, so the search is short, and a name is not reused soon. */
static char *free_name(const Leader *leader, Pool *pool) {
    LeaderPoolState *state = leader_pool_state(pool);
    for (int64_t tried = 0; tried < pool->spec.max_workers; tried++) {
        int64_t slot = state->next_slot % pool->spec.max_workers;
        state->next_slot = slot + 1;
        AUTO(free) char *name = text_format("%s-%" PRId64, pool->name, slot);
        if (!fleet_worker(leader->fleet, pool->namespace, name, NULL) &&
            !find_spawn(leader, pool->namespace, name))
            return TAKE(name);
    }
    return NULL;
}

void spawn_start(Leader *leader, Org *org, const WorkerRequest *request, Profile profile) {
    Millis now = clock_wall();
    bool reserved = request && request->purpose == PURPOSE_SESSION;
    AUTO(worker_free)
    Worker *worker = NEW(Worker, .org = org, .name = free_name(leader, org->pool),
                         .owners.pool = org->pool->meta.uid, .version = org->version,
                         .profile = profile, .created = now, .seen_at = now, .writes = 1,
                         .lifecycle = {.state = reserved ? WORKER_RESERVED : WORKER_IDLE,
                                       .since = now,
                                       .ttl = TTL_INHERITED,
                                       .request = reserved ? request->name : (RequestName){""}});
    if (!worker->name) {
        const Refusal cause =
            refusal_new(REFUSAL_CAPACITY_EXHAUSTED, "NamesTaken",
                        "pods that pool \"%s\" does not own hold its free names", org->pool->name);
        start_failed(leader, worker, cause);
        leader_enqueue_org(leader, org, 0);
        return;
    }

    LOG_INFO("creating worker", "namespace", org->pool->namespace, "org", org->name, "pod",
             worker->name, "for", request ? request->name.text : "prewarm");
    Spawn *spawn = NEW(Spawn, .leader = leader,
                       .key = text_format("%s/%s", org->pool->namespace, worker->name),
                       .pod = pod_build(worker, token_key_public_pem(fleet_key(leader->fleet))));
    worker->key_id = *token_key_id(fleet_key(leader->fleet));
    spawn->stand_in = TAKE(worker);
    spawn->pause = timer_new(send_create, spawn);
    org_add_worker(org, spawn->stand_in);
    HASH_ADD_KEYPTR(hh, leader->spawns, spawn->key, strlen(spawn->key), spawn);
    send_create(spawn);
}

void spawn_note_arrival(Leader *leader, const Worker *worker) {
    Spawn *spawn = find_spawn(leader, worker->org->pool->namespace, worker->name);
    if (spawn && spawn->stand_in->org == worker->org &&
        spawn->stand_in->lifecycle.since == worker->lifecycle.since) {
        leader_pool_state(worker->org->pool)->collisions = 0;
        spawn_end(spawn);
    }
}

void spawn_cancel_all(Leader *leader) {
    while (leader->spawns)
        spawn_end(leader->spawns);
}
