#include "plugin/api.h"

#include "fleet/fleet.h"
#include "kube/list_pager.h"
#include "plugin/wait.h"

#define PAGE_TIMEOUT MINUTE

typedef struct BlockingCall {
    bool done;
    ApiAnswer answer;
    Error *error;
    const ApiList *list;
    ListPager *pager;
} BlockingCall;

static void on_reply(const KubeReply *reply, void *context) {
    BlockingCall *pending = context;
    pending->done = true;
    pending->answer = (ApiAnswer){reply->outcome, json_object_get(reply->object)};
    if (reply->outcome != KUBE_OK)
        TEXT_SET(pending->error->message, reply->message);
}

ApiAnswer api_call(KubeClient *kube, KubeRequest request, Error *error) {
    BlockingCall pending = {.answer.outcome = KUBE_UNKNOWN, .error = error};
    request.done = on_reply;
    request.context = &pending;
    KubeCall *call = kube_call(kube, &request);
    while (!pending.done && !signal_noted())
        wait_briefly();
    if (!pending.done) {
        kube_call_cancel(call);
        TEXT_SET(error->message, "interrupted");
    }
    return pending.answer;
}

ApiAnswer api_get(KubeClient *kube, const KubeResource *resource, const char *namespace,
                  const char *name, Error *error) {
    return api_call(kube, (KubeRequest){.resource = resource, .namespace = namespace, .name = name},
                    error);
}

static void report_missing_crds(Error *error) {
    TEXT_SET(error->message, "hotpool is not installed in this cluster: it has no such resource");
}

Json *api_get_org(KubeClient *kube, const char *namespace, const char *name, Error *error) {
    const ApiAnswer answer = api_get(kube, &KUBE_ORGS, namespace, name, error);
    if (answer.outcome == KUBE_NOT_FOUND && !strstr(error->message, name))
        report_missing_crds(error);
    else if (answer.outcome == KUBE_NOT_FOUND)
        TEXT_PRINT(error->message,
                   "there is no org \"%s\" in namespace \"%s\"; `kubectl get orgs -A` lists them",
                   name, namespace);
    return answer.object;
}

static void on_item(Json *object, void *context) {
    const ApiList *list = ((BlockingCall *)context)->list;
    list->item(object, list->context);
}

static void on_listed(uint64_t version, const KubeReply *failure, void *context) {
    BlockingCall *pending = context;
    pending->done = true;
    pending->answer.outcome = version ? KUBE_OK : KUBE_UNKNOWN;
    if (!version && failure->outcome == KUBE_NOT_FOUND)
        report_missing_crds(pending->error);
    else if (!version)
        TEXT_SET(pending->error->message, failure->message);
    list_pager_free(pending->pager);
}

bool api_list(KubeClient *kube, const ApiList *list, Error *error) {
    AUTO(free) char *namespace = text_copy(list->namespace);
    AUTO(free) char *selectors = collection_selectors(list->labels, list->fields);
    const Collection collection = {kube, list->resource, namespace, selectors};
    BlockingCall pending = {.error = error, .list = list};
    pending.pager = list_pager_start(&collection, &(ListPagerOptions){.page_timeout = PAGE_TIMEOUT,
                                                                      .item = on_item,
                                                                      .done = on_listed,
                                                                      .context = &pending});
    while (!pending.done)
        wait_briefly();
    return pending.answer.outcome == KUBE_OK;
}
