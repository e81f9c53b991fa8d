/* Every contender watches the Lease, and every write to it is conditional on its version.
 *
 * No clock is compared with another. A standby takes over when it has seen no renewal for the
 * Lease's duration; the leader stands down a third sooner, counted from when it sent its last
 * successful renewal. So two never lead at once unless their clocks' rates differ by half. */
#include "kube/leader_election.h"

#include "base/crypto.h"
#include "base/log.h"
#include "kube/informer.h"
#include "telemetry/metrics.h"

#include <string.h>
#include <unistd.h>

enum {
    DURATION = 15 * SECOND,
    TENURE = 10 * SECOND,
    RENEW_INTERVAL = 2 * SECOND,
    OVERDUE = 3 * SECOND, /* since the last renewal: the API server is in doubt */
    OUTAGE = 5 * SECOND,  /* it was out of reach, even if the renewal succeeds in the end */
    CALL_TIMEOUT = 4 * SECOND,
    RETRY_INTERVAL = 500,
    RESIGN_TIMEOUT = 1500,
};

const KubeResource KUBE_LEASES = {"/apis/coordination.k8s.io/v1", "leases"};

static Metric leader = {
    .name = "hotpool_leader",
    .help = "1 while this process holds the Lease.",
    .type = METRIC_GAUGE,
};

struct LeaderElector {
    KubeClient *client;
    LeaderElectorOptions options;
    char *namespace, *name, *identity;
    Informer *informer;
    Json *record;   /* the Lease as last seen; NULL if there is none */
    Millis free_at; /* when another holder's term runs out */
    bool leading;
    Millis renewed_at, steady_since; /* the latter is NEVER after a failure */
    Timer *step;
    KubeCall *call;
    Millis sent_at, retry_at;
    bool must_read; /* the last write shows that `record` may be stale */
    char *complaint;
    bool resigning;
    Millis resign_by;
    Callback *resigned;
    void *resigned_context;
};

static const char *holder_of(Json *record) {
    return text_or(JSON_STRING(record, "spec", "holderIdentity"), NULL);
}

static bool names_us(const LeaderElector *lease) {
    return text_equal(holder_of(lease->record), lease->identity);
}

static void set_leading(LeaderElector *lease, bool leading) {
    lease->leading = leading;
    lease->steady_since = NEVER;
    metric_set(&leader, NULL, leading);
}

static void stand_down_if_due(LeaderElector *lease) {
    if (!lease->leading || leader_elector_is_leading(lease))
        return;
    set_leading(lease, false);
    LOG_WARN("lost the Lease", "lease", lease->name, "holder", holder_of(lease->record));
    lease->options.lost(lease->options.context);
}

static void *on_updated(void *value, Json *object, void *context) {
    (void)value;
    LeaderElector *lease = context;
    bool renewed = !json_object_equal(JSON_AT(object, "spec"), JSON_AT(lease->record, "spec"));
    const char *holder = holder_of(object);
    bool foreign = holder && !text_equal(holder, lease->identity);
    if (foreign && !text_equal(holder, holder_of(lease->record)))
        LOG_INFO("standing by", "lease", lease->name, "holder", holder);
    json_free(lease->record);
    lease->record = json_object_get(object);
    Millis seconds = JSON_INT(object, "spec", "leaseDurationSeconds");
    if (renewed)
        lease->free_at = foreign ? clock_steady() + (seconds ? seconds * SECOND : DURATION) : 0;
    timer_start(lease->step, 0);
    return lease;
}

/* The holder of a deleted Lease may not know yet, so `free_at` stands. */
static void on_removed(void *value, void *context) {
    (void)value;
    LeaderElector *lease = context;
    json_free(TAKE(lease->record));
    timer_start(lease->step, 0);
}

static void complain(LeaderElector *lease, const KubeReply *reply) {
    if (reply->outcome == KUBE_CONFLICT || text_equal(reply->message, lease->complaint))
        return;
    text_replace(&lease->complaint, reply->message);
    if (reply->outcome == KUBE_NOT_FOUND && !lease->record)
        LOG_ERROR("the system namespace does not exist; create it or pass --system-namespace; "
                  "retrying",
                  "namespace", lease->namespace);
    else
        LOG_WARN("cannot write the Lease; retrying", "lease", lease->name, "error", reply->message);
}

static void take_reply(LeaderElector *lease, const KubeReply *reply) {
    lease->call = NULL;
    if (reply->outcome == KUBE_OK)
        informer_offer(lease->informer, reply->object);
    else if (reply->outcome == KUBE_NOT_FOUND && lease->record)
        informer_forget(lease->informer, lease->namespace, lease->name,
                        JSON_STRING(lease->record, "metadata", "uid"));
    timer_start(lease->step, 0);
}

static void on_read(const KubeReply *reply, void *context) {
    LeaderElector *lease = context;
    lease->must_read = false;
    take_reply(lease, reply);
}

static void on_written(const KubeReply *reply, void *context) {
    LeaderElector *lease = context;
    if (reply->outcome != KUBE_OK) {
        complain(lease, reply);
        take_reply(lease, reply);
        lease->steady_since = NEVER;
        lease->must_read = reply->outcome == KUBE_CONFLICT || reply->outcome == KUBE_UNKNOWN;
        lease->retry_at = lease->sent_at + RETRY_INTERVAL;
        return;
    }
    take_reply(lease, reply);
    free(TAKE(lease->complaint));
    stand_down_if_due(lease);
    Millis now = clock_steady();
    if (lease->resigning || !names_us(lease) || now >= lease->sent_at + TENURE)
        return;
    bool gained = !lease->leading;
    if (gained)
        set_leading(lease, true);
    if (lease->steady_since == NEVER || now > lease->renewed_at + OUTAGE)
        lease->steady_since = now;
    lease->renewed_at = lease->sent_at;
    if (gained) {
        LOG_INFO("leading", "lease", lease->name, "identity", lease->identity);
        lease->options.gained(lease->options.context);
    }
}

/* A MicroTime must have exactly six decimals. */
static Json *micro_time_now(void) {
    Timestamp now = timestamp_format(clock_wall());
    AUTO(free) char *text = text_format("%.*s000Z", (int)strlen(now.text) - 1, now.text);
    return json_string(text);
}

static Json *next_record(const LeaderElector *lease) {
    Json *record = lease->record
                       ? json_sorted(lease->record)
                       : JSON_OBJECT({"metadata", JSON_OBJECT({"name", json_string(lease->name)})});
    Json *spec = json_ensure_object(record, "spec");
    if (!names_us(lease)) {
        json_set(spec, "acquireTime", micro_time_now());
        json_set(spec, "leaseTransitions",
                 json_int(JSON_INT(spec, "leaseTransitions") + (lease->record != NULL)));
    }
    json_set(spec, "holderIdentity", json_string(lease->resigning ? "" : lease->identity));
    json_set(spec, "leaseDurationSeconds", json_int(DURATION / SECOND));
    json_set(spec, "renewTime", micro_time_now());
    return record;
}

static void send_call(LeaderElector *lease, KubeVerb verb) {
    AUTO(json_free) Json *body = verb == KUBE_GET ? NULL : next_record(lease);
    const KubeRequest request = {
        .verb = verb,
        .resource = &KUBE_LEASES,
        .namespace = lease->namespace,
        .name = verb == KUBE_CREATE ? NULL : lease->name,
        .body = body,
        .priority = KUBE_PRIORITY_LEASE,
        .timeout = CALL_TIMEOUT,
        .done = body ? on_written : on_read,
        .context = lease,
    };
    lease->sent_at = clock_steady();
    lease->call = kube_call(lease->client, &request);
}

/* These two return when the next step is due, unless news comes first. */
static Millis contend(LeaderElector *lease, Millis now) {
    stand_down_if_due(lease);
    Millis leader_free = lease->leading ? lease->renewed_at + TENURE : NEVER;
    if (lease->call || !informer_synced(lease->informer))
        return leader_free;
    Millis due = lease->leading && lease->record ? lease->renewed_at + RENEW_INTERVAL : 0;
    due = millis_max(due, millis_max(lease->free_at, lease->retry_at));
    if (lease->must_read)
        send_call(lease, KUBE_GET);
    else if (now >= due)
        send_call(lease, lease->record ? KUBE_UPDATE : KUBE_CREATE);
    return lease->call ? leader_free : millis_min(due, leader_free);
}

static Millis hand_back(LeaderElector *lease, Millis now) {
    if (now >= lease->resign_by || (!lease->call && !lease->must_read && !names_us(lease)))
        return 0;
    if (!lease->call && (lease->must_read || now >= lease->retry_at))
        send_call(lease, lease->must_read ? KUBE_GET : KUBE_UPDATE);
    return lease->call ? lease->resign_by : millis_min(lease->retry_at, lease->resign_by);
}

static void step(void *context) {
    LeaderElector *lease = context;
    if (lease->resigning && !lease->resigned)
        return;
    Millis now = clock_steady();
    Millis due = lease->resigning ? hand_back(lease, now) : contend(lease, now);
    if (due) {
        timer_start_within(lease->step, due - now);
        return;
    }
    kube_call_cancel(TAKE(lease->call));
    TAKE(lease->resigned)(lease->resigned_context);
}

static void on_listed(void *context) {
    timer_start(((LeaderElector *)context)->step, 0);
}

LeaderElector *leader_elector_new(KubeClient *client, const LeaderElectorOptions *options) {
    char host[65] = "";
    gethostname(host, sizeof host - 1);
    LeaderElector *lease =
        NEW(LeaderElector, .client = client, .options = *options,
            .namespace = text_copy(options->namespace), .name = text_copy(options->name),
            .identity = text_format("%s_%.16s", host, random_hex().text));
    set_leading(lease, false);
    lease->step = timer_new(step, lease);
    AUTO(free) char *selector = text_format("metadata.name=%s", lease->name);
    lease->informer = informer_new(client, &(InformerOptions){.resource = &KUBE_LEASES,
                                                              .namespace = lease->namespace,
                                                              .field_selector = selector,
                                                              .updated = on_updated,
                                                              .removed = on_removed,
                                                              .listed = on_listed,
                                                              .context = lease});
    return lease;
}

void leader_elector_free(LeaderElector *lease) {
    if (!lease)
        return;
    kube_call_cancel(lease->call);
    informer_free(lease->informer);
    timer_free(lease->step);
    free(lease->namespace);
    free(lease->name);
    free(lease->identity);
    free(lease->complaint);
    free(lease);
}

bool leader_elector_is_leading(const LeaderElector *lease) {
    return lease->leading && clock_steady() < lease->renewed_at + TENURE &&
           (lease->record ? names_us(lease) : !lease->free_at);
}

Millis leader_elector_steady_for(const LeaderElector *lease) {
    Millis now = clock_steady();
    if (!leader_elector_is_leading(lease) || now > lease->renewed_at + OVERDUE)
        return 0;
    return millis_max(now - lease->steady_since, 0);
}

void leader_elector_resign(LeaderElector *lease, Callback *done, void *context) {
    set_leading(lease, false);
    lease->resigning = true;
    lease->resigned = done;
    lease->resigned_context = context;
    lease->resign_by = clock_steady() + RESIGN_TIMEOUT;
    lease->retry_at = 0;
    timer_start(lease->step, 0);
}
