#include "support/kube.h"

#include "support/harness.h"

static void release_client(void *client) {
    kube_client_free(client);
}

KubeClient *client_from(const char *kubeconfig) {
    Error error;
    KubeConfig *config =
        kube_config_load(text_or(kubeconfig, cluster_path("kubeconfig")), NULL, &error);
    cr_assert(config, "%s", error.message);
    return scratch_keep(kube_client_new(config), release_client);
}

const char *kubeconfig_with(const char *cluster, const char *user) {
    static unsigned count;
    const char *trust = str("certificate-authority: '%s'", cluster_path("ca.crt"));
    return file_create(world_path(str("%u.kubeconfig", ++count)),
                       str("current-context: x\n"
                           "contexts: [{name: x, context: {cluster: x, user: x}}]\n"
                           "clusters: [{name: x, cluster: {server: '%s', %s}}]\n"
                           "users: [{name: x, user: {%s}}]\n",
                           cluster_fact("server"), cluster ? cluster : trust,
                           user ? user : str("token: '%s'", cluster_fact("token"))));
}

static void on_reply(const KubeReply *reply, void *context) {
    Outcome *outcome = context;
    cr_assert_not(outcome->done);
    *outcome = (Outcome){.done = true, .reply = *reply};
    outcome->reply.object = scratch_tree(json_object_get(reply->object));
    outcome->reply.message = str("%s", reply->message);
}

Outcome *outcome_start(KubeClient *client, KubeRequest request) {
    Outcome *outcome = scratch_keep(NEW(Outcome, 0), free);
    if (!request.resource) {
        request.resource = &KUBE_CONFIG_MAPS;
        request.namespace = world_namespace();
    }
    request.done = on_reply;
    request.context = outcome;
    outcome->call = kube_call(client, &request);
    return outcome;
}

const KubeReply *outcome_wait(Outcome *outcome) {
    EVENTUALLY(outcome->done);
    return &outcome->reply;
}

static void *on_updated(void *value, Json *object, void *context) {
    Mirror *mirror = context;
    mirror->size += !value;
    mirror->updates++;
    free(value);
    return text_copy(JSON_STRING(object, "data", "value"));
}

static void on_removed(void *value, void *context) {
    ((Mirror *)context)->size--;
    free(value);
}

static void on_listed(void *context) {
    ((Mirror *)context)->lists++;
}

static void release_mirror(void *mirror) {
    informer_free(((Mirror *)mirror)->informer);
    free(mirror);
}

Mirror *mirror_start(KubeClient *client) {
    Mirror *mirror = scratch_keep(NEW(Mirror, 0), release_mirror);
    mirror->informer = informer_new(client, &(InformerOptions){.resource = &KUBE_CONFIG_MAPS,
                                                               .namespace = world_namespace(),
                                                               .label_selector = "mirrored in (a)",
                                                               .updated = on_updated,
                                                               .removed = on_removed,
                                                               .listed = on_listed,
                                                               .context = mirror});
    return mirror;
}

const char *mirror_value(const Mirror *mirror, const char *name) {
    return informer_get(mirror->informer, world_namespace(), name);
}

void mirrored_put(const char *name, const char *value) {
    const char *object =
        str("{'metadata': {'labels': {'mirrored': 'a'}}, 'data': {'value': '%s'}}", value);
    if (api_try_create(CONFIG_MAPS, name, object, "")->status != 201)
        api_patch(CONFIG_MAPS, name, object);
}
