#!/usr/bin/env bats
# Removing a tenant, and removing hotpool.

load helpers

setup_file() {
    set_up_tenant
}

@test "deleting an org in the foreground retires its parked worker, and waits for its session" {
    session=$(acquire acme)
    release acme "$(acquire acme)"

    k delete org acme --cascade=foreground --wait=false
    eventually is "$(field worker "$session")" workers acme
    # The garbage collector has done all that it will once it removes its own finalizer.
    eventually is '["hotpool.dev/drain"]' k get org acme -o 'jsonpath={.metadata.finalizers}'
    says '"org_deleting"' acquire acme
    renew acme "$session"
    is '[[1]]' query "$session" 'select 1'

    release acme "$session"
    eventually is "" k get org acme --ignore-not-found
    eventually is "" workers acme
}

leftovers() {
    for kind in namespaces crds clusterroles clusterrolebindings validatingadmissionpolic{ies,ybindings} \
        flowschemas prioritylevelconfigurations; do
        kubectl get "$kind" -o name | grep hotpool
    done
    k get configmaps,secrets,leases -o name | grep hotpool
    k get pods --selector hotpool.dev/pool -o name
}

@test "uninstalling in the documented order leaves nothing behind" {
    allow_org globex
    release globex "$(acquire globex)"

    kubectl delete orgs,workerpools --all --all-namespaces --timeout 120s
    kubectl delete -k manifests --timeout 120s
    kubectl delete configmaps --all-namespaces -l app.kubernetes.io/managed-by=hotpool
    eventually is "" leftovers
}
