/* A scheduler and a kubelet in one, for the local cluster. It runs the first container of each pod
 * as a plain process on an address of its own in 127.0.0.0/8, and reports on it.
 *
 * An image is a program in --programs: `registry.example/hotpool-example-worker:2` runs
 * hotpool-example-worker with the container's args and env, and `--listen POD_IP:FIRST_PORT`. With
 * no such program the pod is in ImagePullBackOff. These images, with any tag, run nothing:
 *
 *   stand-in/empty          is Ready at once, with an address
 *   stand-in/local          the same at 127.0.0.1, where a test can answer in the worker's place
 *   stand-in/manual         is bound, and its status is left for a test to write
 *   stand-in/crash          exits at once with the status 1
 *   stand-in/unschedulable  is never bound
 *
 * A pod that names another scheduler is left for that one to bind, and then runs like any other.
 *
 * An httpGet readiness probe is tried until it first passes. The status is written only when the
 * pod starts, becomes Ready or exits, so a test may overwrite it in between. */
#include "address.h"
#include "pod.h"

#include "base/flags.h"
#include "base/log.h"
#include "kube/informer.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static void stop(void *context) {
    (void)context;
    loop_stop();
}

/* The folder's existence tells hack/cluster.sh that the node is ready. */
static void create_log_folder(void *context) {
    const Node *node = context;
    if (mkdir(node->logs, 0700) != 0 && errno != EEXIST) {
        LOG_ERROR("cannot create the log folder", "path", node->logs, "error", strerror(errno));
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char *argv[]) {
    Node node = {.programs = "build"};
    const char *kubeconfig = NULL, *mode = "processes";
    const Flag flags[] = {
        {"kubeconfig", "FILE", "the local cluster's kubeconfig (required)", &kubeconfig, 0},
        {"logs", "DIR", "where pods' logs and process ids go (required)", &node.logs, 0},
        {"programs", "DIR", "the programs that stand for images", &node.programs, 0},
        {"mode", "processes|empty", "`empty` runs no program for any image", &mode, 0},
        {0},
    };
    const Command command = {.name = "hotpool-node",
                             .summary = "Runs the local cluster's pods as processes.",
                             .flags = (const Flag *const[]){flags, NULL}};
    flags_parse(&command, argc, argv);
    if (!kubeconfig || !node.logs)
        flags_usage_error(&command, "--kubeconfig and --logs are required");
    node.empty = text_equal(mode, "empty");

    Error error;
    KubeConfig *config =
        address_reserve_range(&error) ? kube_config_load(kubeconfig, NULL, &error) : NULL;
    if (!config) {
        LOG_ERROR("cannot start", "error", error.message);
        return EXIT_FAILURE;
    }

    AUTO(kube_client_free) KubeClient *client = kube_client_new(config);
    node.client = client;
    Informer *pods = informer_new(client, &(InformerOptions){.resource = &KUBE_PODS,
                                                             .updated = pod_updated,
                                                             .removed = pod_removed,
                                                             .listed = create_log_folder,
                                                             .context = &node});
    loop_on_termination(stop, NULL);
    loop_run();
    informer_free(pods);
    return EXIT_SUCCESS;
}
