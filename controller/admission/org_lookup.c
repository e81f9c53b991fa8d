/* Finds the org that a caller names. */
#include "admission/private.h"
#include "fleet/call.h"

typedef struct OrgRead {
    Admission *admission;
    char *namespace;
    char *name;
    Caller *caller;
    OrgFound *found;
    FleetCall *call;
} OrgRead;

static void org_read_free(void *context) {
    OrgRead *read = context;
    fleet_call_cancel(read->call);
    free(read->namespace);
    free(read->name);
    free(read);
}

static void on_read(KubeOutcome outcome, const char *message, void *context) {
    OrgRead *read = context;
    read->call = NULL;
    if (outcome == KUBE_OK || outcome == KUBE_NOT_FOUND ||
        fleet_org_named(read->admission->fleet, read->namespace, read->name))
        admission_find_org(read->admission, read->namespace, read->name, LOOKUP_CACHE, read->caller,
                           read->found);
    else
        caller_refuse(
            read->caller, NULL,
            refusal_new(REFUSAL_UNAVAILABLE, NULL, "the org could not be read: %s", message));
    org_read_free(read);
}

static Refusal not_found(const Admission *admission, const char *namespace, const char *name) {
    const Refusal outage = admission_outage(admission);
    return outage.code ? outage
                       : refusal_new(REFUSAL_ORG_NOT_FOUND, NULL,
                                     "there is no org \"%s\" in namespace \"%s\"", name, namespace);
}

void admission_find_org(Admission *admission, const char *namespace, const char *name,
                        OrgLookup lookup, Caller *caller, OrgFound *found) {
    const char *served = admission->options.namespace;
    bool synced = fleet_synced(admission->fleet);
    Org *org = synced ? fleet_org_named(admission->fleet, namespace, name) : NULL;
    if (org) {
        found(org, caller->context);
    } else if (synced && lookup == LOOKUP_API_SERVER &&
               (!served || text_equal(served, namespace))) {
        OrgRead *read =
            NEW(OrgRead, admission, text_copy(namespace), text_copy(name), caller, found, NULL);
        read->call = fleet_read_org(admission->fleet, namespace, name, on_read, read);
        caller_wait_for(caller, org_read_free, read);
    } else {
        caller_refuse(caller, NULL, not_found(admission, namespace, name));
    }
}
