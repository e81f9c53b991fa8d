#!/usr/bin/env bats
# manifests/one-namespace

export NAMESPACE=hotpool-workers
load helpers

setup_file() {
    create_namespace
    install_hotpool manifests/one-namespace
    # What an earlier topic's installation granted goes, and the servers start again without it.
    kubectl delete clusterrolebinding hotpool-controller hotpool-controller-nodes hotpool-shim --ignore-not-found
    system delete pods --all --grace-period 1
    wait_for_servers
    apply_examples
}

@test "the overlay serves its namespace" {
    session=$(acquire acme)
    is '[[1]]' query "$session" 'select 1'
    release acme "$session"
    is hot_idle field source "$(acquire acme)"
}

@test "the overlay's servers have no right to pods or orgs elsewhere" {
    for account in system:serviceaccount:hotpool-system:hotpool-{controller,shim}; do
        is yes k auth can-i list pods --as "$account"
        says '^no' kubectl auth can-i list pods --as "$account" --namespace default
        says '^no' kubectl auth can-i list orgs --as "$account" --namespace default
        says '^no' kubectl auth can-i patch pods --as "$account" --namespace hotpool-system
    done
}
