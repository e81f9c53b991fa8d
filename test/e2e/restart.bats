#!/usr/bin/env bats
# An upgrade of hotpool, as far as the cluster can tell.

load helpers

setup_file() {
    set_up_tenant
}

worker_uids() {
    k get pods --selector hotpool.dev/org -o 'jsonpath={range .items[*]}{.metadata.uid}{"\n"}{end}' | sort
}

# park ORG COUNT
park() {
    local i starts=()
    for ((i = 0; i < $2; i++)); do
        acquire "$1" >"$BATS_TEST_TMPDIR/session$i" &
        starts+=($!)
    done
    wait "${starts[@]}"
    for ((i = 0; i < $2; i++)); do
        release "$1" "$(<"$BATS_TEST_TMPDIR/session$i")"
    done
}

@test "a rolling restart of both servers under load loses no request, session or parked worker" {
    add_org loaded 'defaultWorkerTTL: 1h'
    add_org parked 'defaultWorkerMinHotIdle: 1, defaultWorkerTTL: 0s'
    release parked "$(acquire parked)"
    held=$(acquire acme)
    # Workers to spare, for a caller that waits for a cold start is rightly told to ask another shim.
    park loaded 6

    in_client bash -c 'NODE_EXTRA_CA_CERTS=/var/run/hotpool/ca.crt exec node --input-type=module - "$@"' node \
        "https://$SHIM_HOST/v1/namespaces/$NAMESPACE/orgs/loaded" 3 <test/e2e/load.mjs >"$BATS_TEST_TMPDIR/load" 3>&- &
    load=$!
    eventually says '"hot": ?[1-9]' api GET loaded/ready
    before=$(worker_uids)

    system rollout restart deployment
    wait_for_servers
    in_client bash -c "kill $(head -n 1 "$BATS_TEST_TMPDIR/load")" </dev/null
    wait "$load"

    report=$(tail -n 1 "$BATS_TEST_TMPDIR/load")
    echo "# $(field sessions "$report") sessions during the restart" >&3
    is '[]' field errors "$report"
    is true field 'sessions > 20' "$report"
    is "" comm -23 <(echo "$before") <(worker_uids)
    is hot_idle field source "$(acquire parked)"
    renew acme "$held"
    is '[[1]]' query "$held" 'select 1'
    release acme "$held"
    is cold field source "$(acquire parked)" # the new controller leads
}
