#include "pod.h"

#include "address.h"
#include "container.h"
#include "probe.h"
#include "status.h"

#include "base/log.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    RETRY_DELAY = 500
};

typedef struct NodePod {
    const Node *node;
    char *namespace, *name, *uid;
    bool bound, terminating;
    bool has_own_scheduler;
    ReportedStatus status;
    PodStage reported; /* the stage that the API server has, or is being sent */
    Container *container;
    Probe *probe;
    KubeCall *call;
    Timer *retry, *grace;
} NodePod;

static void write_next(void *context);

static void on_written(const KubeReply *reply, void *context) {
    NodePod *pod = context;
    pod->call = NULL;
    if (reply->outcome == KUBE_OK) {
        /* A binding and a deletion have no next step until the watch shows their effect. */
        if (pod->status.stage != pod->reported)
            write_next(pod);
        else if (pod->terminating)
            timer_start(pod->retry, RETRY_DELAY);
        return;
    }
    if (reply->outcome == KUBE_REFUSED)
        LOG_WARN("write refused", "namespace", pod->namespace, "pod", pod->name, "error",
                 reply->message);
    pod->reported = STAGE_NEW;
    timer_start(pod->retry, RETRY_DELAY);
}

/* Takes the body over. */
static void send(NodePod *pod, KubeVerb verb, const char *subresource, Json *body) {
    pod->call = kube_call(pod->node->client, &(KubeRequest){.verb = verb,
                                                            .resource = &KUBE_PODS,
                                                            .namespace = pod->namespace,
                                                            .name = pod->name,
                                                            .subresource = subresource,
                                                            .body = body,
                                                            .flow = pod->namespace,
                                                            .done = on_written,
                                                            .context = pod});
    json_free(body);
}

static Json *identity(const NodePod *pod) {
    return JSON_OBJECT({"name", json_string(pod->name)}, {"uid", json_string(pod->uid)});
}

static void write_next(void *context) {
    NodePod *pod = context;
    PodStage stage = pod->status.stage;
    if (pod->call)
        return;
    if (pod->terminating && !pod->container) {
        pod->reported = stage;
        send(pod, KUBE_DELETE, NULL,
             JSON_OBJECT({"gracePeriodSeconds", json_int(0)},
                         {"preconditions", JSON_OBJECT({"uid", json_string(pod->uid)})}));
    } else if (!pod->bound && !pod->has_own_scheduler && stage == STAGE_NEW) {
        send(pod, KUBE_CREATE, "binding",
             JSON_OBJECT({"metadata", identity(pod)},
                         {"target", JSON_OBJECT({"name", json_string("stand-in")})}));
    } else if (stage != pod->reported && stage != STAGE_MANUAL) {
        pod->reported = stage;
        send(pod, KUBE_PATCH, "status",
             JSON_OBJECT({"metadata", identity(pod)}, {"status", status_describe(&pod->status)}));
    }
}

static void on_ready(void *context) {
    NodePod *pod = context;
    pod->status.stage = STAGE_READY;
    write_next(pod);
}

static void on_exit_of_container(int exit_code, void *context) {
    NodePod *pod = context;
    container_free(TAKE(pod->container));
    probe_free(TAKE(pod->probe));
    pod->status.stage = STAGE_EXITED;
    pod->status.exit_code = exit_code;
    write_next(pod);
}

static void on_grace_over(void *context) {
    const NodePod *pod = context;
    if (pod->container)
        container_signal(pod->container, SIGKILL);
}

static bool has_image(const NodePod *pod, const char *name) {
    const char *tag = text_after(pod->status.image, name);
    return tag && (!*tag || *tag == ':');
}

static PodStage run_program(NodePod *pod, Json *object) {
    const char *slash = strrchr(pod->status.image, '/');
    const char *name = slash ? slash + 1 : pod->status.image;
    AUTO(free)
    char *program = text_format("%s/%.*s", pod->node->programs, (int)strcspn(name, ":@"), name);
    if (access(program, X_OK) != 0)
        return STAGE_NO_IMAGE;

    pod->container = container_start(&(ContainerOptions){.pod = object,
                                                         .program = program,
                                                         .ip = pod->status.ip,
                                                         .logs = pod->node->logs,
                                                         .exited = on_exit_of_container,
                                                         .context = pod});
    pod->probe = probe_start(container_spec(object), pod->status.ip, on_ready, pod);
    return pod->probe ? STAGE_RUNNING : STAGE_READY;
}

static PodStage start(NodePod *pod, Json *object) {
    if (has_image(pod, "stand-in/manual"))
        return STAGE_MANUAL;
    bool local = has_image(pod, "stand-in/local");
    const char *ip = JSON_STRING(object, "status", "podIP");
    TEXT_SET(pod->status.ip, local ? "127.0.0.1" : text_or(ip, address_next().text));

    /* A pod that already has an address lost its process when an earlier node ended. */
    if (ip || has_image(pod, "stand-in/crash")) {
        pod->status.exit_code = ip ? 128 + SIGKILL : 1;
        return STAGE_EXITED;
    }
    if (local || pod->node->empty || has_image(pod, "stand-in/empty"))
        return STAGE_READY;
    return run_program(pod, object);
}

static NodePod *pod_new(const Node *node, Json *object) {
    NodePod *pod = NEW(NodePod, .node = node);
    pod->namespace = text_copy(JSON_STRING(object, "metadata", "namespace"));
    pod->name = text_copy(JSON_STRING(object, "metadata", "name"));
    pod->uid = text_copy(JSON_STRING(object, "metadata", "uid"));
    pod->status.container = text_copy(JSON_STRING(container_spec(object), "name"));
    pod->status.image = text_copy(JSON_STRING(container_spec(object), "image"));
    pod->has_own_scheduler =
        !text_equal(JSON_STRING(object, "spec", "schedulerName"), "default-scheduler");
    pod->retry = timer_new(write_next, pod);
    pod->grace = timer_new(on_grace_over, pod);
    if (has_image(pod, "stand-in/unschedulable"))
        pod->status.stage = STAGE_UNSCHEDULABLE;
    return pod;
}

void *pod_updated(void *value, Json *object, void *context) {
    NodePod *pod = value ? value : pod_new(context, object);
    Json *metadata = JSON_AT(object, "metadata");
    pod->bound = JSON_STRING(object, "spec", "nodeName") != NULL;

    if (JSON_AT(metadata, "deletionTimestamp") && !pod->terminating) {
        pod->terminating = true;
        if (pod->container)
            container_signal(pod->container, SIGTERM);
        timer_start(pod->grace, JSON_INT(metadata, "deletionGracePeriodSeconds") * SECOND);
    }
    if (pod->bound && !pod->terminating && pod->status.stage == STAGE_NEW)
        pod->status.stage = start(pod, object);
    write_next(pod);
    return pod;
}

void pod_removed(void *value, void *context) {
    (void)context;
    NodePod *pod = value;
    kube_call_cancel(pod->call);
    container_free(pod->container);
    probe_free(pod->probe);
    timer_free(pod->retry);
    timer_free(pod->grace);
    free(pod->status.container);
    free(pod->status.image);
    free(pod->namespace);
    free(pod->name);
    free(pod->uid);
    free(pod);
}
