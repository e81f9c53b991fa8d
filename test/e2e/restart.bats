#!/usr/bin/env bats
# An upgrade of hotpool, as far as the cluster can tell.

load helpers

setup_file() {
    set_up_tenant
}

worker_uids() {
    k get pods --selector hotpool.dev/org -o 'jsonpath={range .items[*]}{.metadata.uid}{"\n"}{end}' | sort
}

@test "a rolling restart of both servers under load loses no request, session or parked worker" {
    add_org loaded 'defaultWorkerTTL: 1h'
    add_org parked 'defaultWorkerMinHotIdle: 1, defaultWorkerTTL: 0s'
    release parked "$(acquire parked)"
    held=$(acquire acme)
    # Workers to spare, for a caller that waits for a cold start is rightly told to ask another shim.
    park loaded 6

    start_load loaded 3
    before=$(worker_uids)

    system rollout restart deployment
    wait_for_servers
    stop_load

    is "" comm -23 <(echo "$before") <(worker_uids)
    is hot_idle field source "$(acquire parked)"
    renew acme "$held"
    is '[[1]]' query "$held" 'select 1'
    release acme "$held"
    is cold field source "$(acquire parked)" # the new controller leads
}
