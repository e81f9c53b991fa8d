#include "tenants.h"

#include "dice.h"
#include "record.h"

#include "base/loop.h"

#define SMALL "'cpu': '" SMALL_CPU "', 'memory': '" SMALL_MEMORY "'"
#define FLOOR "'defaultWorkerMinHotIdle': "
#define RESET "'hooks': {'activate': '/activate', 'reset': '/reset'}"

const Tenant TENANTS[] = {
    {"ash", "reused", FLOOR "2", TEMPER_BUSY, 5, 3, 0, 2},
    {"birch", "reused", FLOOR "0", TEMPER_BUSY, 5, 1, 1, 0},
    {"cedar", "reused", FLOOR "1, 'prewarm': 2", TEMPER_BUSY, 5, 3, 0, 2},
    {"elm", "reused", FLOOR "1, 'floorMaxIdle': '4s'", TEMPER_BUSY, 5, 2, 0, 0},
    {"fir", "wiped", FLOOR "1, 'maxWorkers': 6", TEMPER_BUSY, 4, 2, 0, 1},
    {"hazel", "wiped", FLOOR "2, 'profileFloors': [{" SMALL ", 'minHotIdle': 1}]", TEMPER_VARIED, 5,
     3, 2, 3},
    {"larch", "wiped", FLOOR "3, 'maxHotIdle': {'workers': 2}", TEMPER_VARIED, 4, 3, 0, 2},
    {"maple", "wiped", FLOOR "3", TEMPER_SELDOM, 1, 4, 0, 3},
    {"oak", "wiped", FLOOR "2", TEMPER_SELDOM, 0, 0, 0, 0},
    {"pine", "tight", FLOOR "1", TEMPER_PRESSING, 5, 2, 0, 1},
    {"rowan", "tight", FLOOR "0", TEMPER_PRESSING, 4, 1, 0, 0},
    {0},
};

static const struct {
    const char *name, *spec;
} POOLS[] = {
    {"reused", "'maxWorkers': 60, 'hooks': {'activate': '/activate'}, 'reuseWithoutReset': true,"
               "'spawnDelay': '100ms', 'defaultTTL': '5s'"},
    {"wiped", "'maxWorkers': 40, " RESET ", 'pinFloorWorkers': true, 'protectSessions': true,"
              "'headroom': {'slots': 2, 'priorityClassName': 'spare', 'image': 'stand-in/empty'}"},
    {"tight", "'maxWorkers': 5, " RESET ", 'defaultTTL': '0s'"},
};

static const char EVERY_POOL[] =
    "'defaultProfile': {'cpu': '1', 'memory': '1Gi'}, 'defaultTTL': '3s', 'sessionLease': '15s',"
    "'versionReapInterval': '200ms',"
    "'clientOverrides': {'maxProfile': {'cpu': '4', 'memory': '4Gi'}, 'maxTTL': '1m'},"
    "'template': {'spec': {'containers': [{'name': 'worker', 'image': 'hotpool-example-worker:0',"
    "  'ports': [{'containerPort': 8080}]}]}}";

/* An edit is the original spec with one of these. It thus undoes the edit before it. */
static const char *const ORG_EDITS[] = {
    FLOOR "0",
    FLOOR "4",
    "'maxWorkers': 3",
    "'maxWorkers': 8",
    "'defaultWorkerTTL': '0s'",
    "'defaultWorkerProfile': {'cpu': '2', 'memory': '2Gi'}",
    "'profileFloors': [{" SMALL ", 'minHotIdle': 2}]",
    "'maxHotIdle': {'workers': 4}",
    "'floorMaxIdle': '2s'",
    "'prewarm': 1",
};

static const char *const POOL_EDITS[] = {
    "'maxWorkers': 24",
    "'maxWorkers': 80",
    "'maxWorkerAge': '20s'",
    "'spawnDelay': '300ms'",
    "'pinFloorWorkers': true",
    "'protectSessions': true",
    "'pinFloorWorkers': false",
    "'headroom': {'slots': 1, 'priorityClassName': 'spare', 'image': 'stand-in/empty'}",
};

static const KubeResource ORG_RESOURCE = {"/apis/hotpool.dev/v1alpha1", "orgs"},
                          POOL_RESOURCE = {"/apis/hotpool.dev/v1alpha1", "workerpools"},
                          CLASS_RESOURCE = {"/apis/scheduling.k8s.io/v1", "priorityclasses"};

static KubeClient *client;
static Dice dice;
static Json *backlog; /* objects to apply, one at a time and each until it is taken */
static Timer *send_timer, *edit_timer;
static Millis edit_interval;
static int images[COUNT_OF(TENANTS)];

bool tenant_is_reset(const Tenant *tenant) {
    return !text_equal(tenant->pool, "reused");
}

static void on_applied(const KubeReply *reply, void *context) {
    (void)context;
    if (reply->status == 400 || reply->status == 422)
        give_up("cannot apply %s: %s", json_text(json_item(backlog, 0)), reply->message);
    if (reply->outcome == KUBE_OK)
        json_object_array_del_idx(backlog, 0, 1);
    if (json_count(backlog))
        timer_start(send_timer, reply->outcome == KUBE_OK ? 0 : SECOND);
}

static void send_next(void *context) {
    (void)context;
    Json *object = json_item(backlog, 0);
    const char *kind = JSON_STRING(object, "kind");
    bool is_class = text_equal(kind, "PriorityClass");
    const KubeResource *custom = text_equal(kind, "Org") ? &ORG_RESOURCE : &POOL_RESOURCE;
    kube_call(client, &(KubeRequest){.verb = KUBE_APPLY,
                                     .resource = is_class ? &CLASS_RESOURCE : custom,
                                     .namespace = is_class ? NULL : "default",
                                     .name = JSON_STRING(object, "metadata", "name"),
                                     .body = object,
                                     .done = on_applied});
}

/* Takes the text over. Of two fields with one name, the later holds. */
static void apply(char *text) {
    json_append(backlog, allocated(json_tokener_parse(text)));
    free(text);
    if (json_count(backlog) == 1)
        timer_start(send_timer, 0);
}

#define OBJECT(kind) \
    "{'apiVersion': 'hotpool.dev/v1alpha1', 'kind': '" kind "', 'metadata': {'name': '%s'}, "

static void apply_pool(size_t index, const char *edit) {
    apply(text_format(OBJECT("WorkerPool") "'spec': {%s, %s, %s}}", POOLS[index].name, EVERY_POOL,
                      POOLS[index].spec, edit));
}

static void apply_org(size_t index, const char *edit) {
    const Tenant *tenant = &TENANTS[index];
    apply(text_format(
        OBJECT("Org") "'spec': {'pool': '%s', 'image': 'hotpool-example-worker:%d', %s, %s}}",
        tenant->org, tenant->pool, images[index], tenant->spec, edit));
}

/* The last pool keeps its cap, so that the checker can hold it to one number. An org without
 * clients keeps its spec, so that nothing but its floor could give it a worker. */
static void edit_one(void *context) {
    (void)context;
    size_t org = (size_t)dice_roll(&dice, COUNT_OF(TENANTS) - 1);
    if (!TENANTS[org].clients || dice_roll(&dice, 6) == 0) {
        apply_pool((size_t)dice_roll(&dice, COUNT_OF(POOLS) - 1), DICE_PICK(&dice, POOL_EDITS));
    } else {
        images[org] += dice_roll(&dice, 4) == 0;
        apply_org(org, DICE_PICK(&dice, ORG_EDITS));
    }
    timer_start(edit_timer, edit_interval);
}

void tenants_restore(void) {
    timer_stop(edit_timer);
    for (size_t i = 0; i < COUNT_OF(POOLS); i++)
        apply_pool(i, "");
    for (size_t i = 0; TENANTS[i].org; i++)
        apply_org(i, "");
}

void tenants_create(KubeClient *kube) {
    client = kube;
    dice = dice_new();
    backlog = json_empty_array();
    send_timer = timer_new(send_next, NULL);
    edit_timer = timer_new(edit_one, NULL);
    apply(text_copy("{'apiVersion': 'scheduling.k8s.io/v1', 'kind': 'PriorityClass',"
                    " 'metadata': {'name': 'spare'}, 'value': -5}"));
    tenants_restore();
}

void tenants_vary(Millis interval) {
    edit_interval = interval;
    timer_start(edit_timer, interval);
}

bool tenants_written(void) {
    return json_count(backlog) == 0;
}
