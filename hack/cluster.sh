#!/usr/bin/env bash
# A throw-away Kubernetes on loopback that needs neither root nor a container engine.
#
#   hack/cluster.sh run [--node processes|empty|none] [--no-crds] [--crds DIR] [--programs DIR] COMMAND [ARG...]
#
# starts etcd, kube-apiserver, kube-controller-manager and the stand-in node (hack/node), installs
# the CRDs, runs COMMAND and exits with its status. The cluster then goes, even if this script is
# killed. With `--node empty` pods become Ready without a process; with `none` they stay Pending.
# --crds and --programs take the CRDs and the workers' programs from elsewhere, such as an old release.
#
# COMMAND gets a matching kubectl on PATH, an administrator's $KUBECONFIG, and $HOTPOOL_CLUSTER, a
# folder that holds:
#
#   server, ca.crt, token   the API server's URL, its CA and the administrator's token
#   ca.key                  signs client certificates that the API server accepts
#   audited.kubeconfig      another administrator, each of whose requests is a line of audit.log
#   PART.log, PART.pid      for each PART: etcd, apiserver, controller-manager, node
#   pods/NAMESPACE/         NAME.UID.log and NAME.UID.pid for each pod that ran
#
# COMMAND, and anything that it starts, can disturb its cluster. Data and ports stay the same:
#
#   hack/cluster.sh stop|start|restart|pause|resume PART...
#
# `stop` is a crash (SIGKILL), and `start` returns once the part is ready; start etcd first.
#
#   hack/cluster.sh snapshot|restore etcd
#
# saves a backup of etcd, or stops etcd and replaces its data with the last backup.
#
#   BUILD     where hotpool-node and the workers' programs are (default: build)
#   TMPDIR    where the folder goes (default: /dev/shm, which spares etcd the disk)
set -euo pipefail

self=$(realpath "$0")
root=${self%/hack/*}
PATH=$("$root/hack/setup.sh" --path)
dir=${HOTPOOL_CLUSTER:-}

die() {
    echo "cluster: $*" >&2
    exit 1
}

# Prints a port that no socket has. It lies below the range from which the kernel hands ports out,
# so that it is still free when a stopped part comes back.
free_port() {
    local port
    while port=$((10000 + SRANDOM % 20000)); do
        grep -qs ":$(printf %04X "$port") " /proc/net/tcp{,6} || break
    done
    echo "$port"
}

# write_kubeconfig FILE TOKEN
write_kubeconfig() {
    cat >"$dir/$1" <<YAML
apiVersion: v1
kind: Config
current-context: local
contexts: [{name: local, context: {cluster: local, user: local}}]
clusters: [{name: local, cluster: {server: "$(<"$dir/server")", certificate-authority: "$dir/ca.crt"}}]
users: [{name: local, user: {token: "$2"}}]
YAML
}

write_credentials() {
    local audited
    audited=$(openssl rand -hex 16)
    openssl rand -hex 16 >"$dir/token"
    printf '%s,%s,%s,system:masters\n' "$(<"$dir/token")" admin admin "$audited" audited audited \
        >"$dir/tokens.csv"
    openssl ecparam -name prime256v1 -genkey -noout -out "$dir/service-accounts.key"
    openssl ecparam -name prime256v1 -genkey -noout -out "$dir/ca.key"
    openssl req -x509 -key "$dir/ca.key" -out "$dir/ca.crt" -days 365 -subj /CN=hotpool-local \
        -addext subjectAltName=IP:127.0.0.1,IP:10.0.0.1,DNS:localhost,DNS:kubernetes.default.svc
    write_kubeconfig kubeconfig "$(<"$dir/token")"
    write_kubeconfig audited.kubeconfig "$audited"
    cat >"$dir/audit.yaml" <<YAML
apiVersion: audit.k8s.io/v1
kind: Policy
rules: [{level: Metadata, users: [audited], omitStages: [RequestReceived, ResponseStarted]}]
YAML
}

# define PART COMMAND...: records how to start a part.
define() {
    printf '%s\n' "${@:2}" >"$dir/$1.command"
}

# The pod garbage collector is left out: it would delete the pods of a node that has no Node object.
define_parts() {
    local etcd peer port build
    etcd=http://127.0.0.1:$(free_port) peer=http://127.0.0.1:$(free_port) port=$(free_port)
    build=$(cd "$root" && realpath -m "${BUILD:-build}")
    echo "https://127.0.0.1:$port" >"$dir/server"
    echo "$etcd" >"$dir/etcd.url"

    define etcd etcd --data-dir "$dir/etcd" --logger zap --log-level warn \
        --listen-client-urls "$etcd" --advertise-client-urls "$etcd" --listen-peer-urls "$peer" \
        --initial-advertise-peer-urls "$peer" --initial-cluster "default=$peer"
    define apiserver kube-apiserver --etcd-servers "$etcd" --secure-port "$port" \
        --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
        --tls-cert-file "$dir/ca.crt" --tls-private-key-file "$dir/ca.key" \
        --client-ca-file "$dir/ca.crt" --token-auth-file "$dir/tokens.csv" \
        --authorization-mode RBAC --service-cluster-ip-range 10.0.0.0/24 \
        --service-account-issuer https://kubernetes.default.svc \
        --service-account-key-file "$dir/service-accounts.key" \
        --service-account-signing-key-file "$dir/service-accounts.key" \
        --audit-policy-file "$dir/audit.yaml" --audit-log-path "$dir/audit.log"
    define controller-manager kube-controller-manager --kubeconfig "$dir/kubeconfig" \
        --secure-port 0 --leader-elect=false --kube-api-qps 500 --kube-api-burst 1000 \
        --controllers garbagecollector,disruption,namespace,resourcequota,serviceaccount,clusterrole-aggregation
    define node "$build/hotpool-node" --kubeconfig "$dir/kubeconfig" --mode "$1" \
        --programs "$(realpath -m "${2:-$build}")" --logs "$dir/pods"
}

# A part holds a lock for as long as it lives. Unlike its process id, that cannot pass to a stranger.
is_running() {
    ! flock --nonblock --shared "$dir/$1.lock" true
}

api_has() {
    curl --silent --fail --max-time 5 --noproxy '*' --output /dev/null --cacert "$dir/ca.crt" \
        --header @- "$(<"$dir/server")$1" <<<"Authorization: Bearer $(<"$dir/token")"
}

is_ready() {
    case $1 in
    etcd) curl --silent --fail --max-time 5 --noproxy '*' -o /dev/null "$(<"$dir/etcd.url")/health" ;;
    apiserver) api_has /readyz ;;
    controller-manager) api_has /api/v1/namespaces/default/serviceaccounts/default ;;
    node) [[ -d $dir/pods ]] ;;
    esac
}

start() {
    local command deadline=$((SECONDS + 180))
    ! is_running "$1" || return 0
    mapfile -t command <"$dir/$1.command"
    (
        flock 8
        setsid "${command[@]}" </dev/null &>>"$dir/$1.log" 9>&- &
        echo $! >"$dir/$1.pid"
    ) 8>"$dir/$1.lock"
    until is_ready "$1"; do
        if ! is_running "$1" || ((SECONDS > deadline)); then
            tail -n 20 "$dir/$1.log" >&2
            die "$1 did not start; the end of its log is above"
        fi
        sleep 0.2
    done
}

# signal PART SIGNAL
signal() {
    ! is_running "$1" || kill "-$2" "$(<"$dir/$1.pid")"
}

stop() {
    signal "$1" KILL
    flock "$dir/$1.lock" true
}

# The etcdctl that came with etcd.
etcdctl() {
    ETCDCTL_API=3 "$(dirname "$(realpath "$(command -v etcd)")")/etcdctl" "$@"
}

snapshot() {
    etcdctl --endpoints "$(<"$dir/etcd.url")" snapshot save "$dir/etcd.snapshot"
}

restore() {
    stop etcd
    rm -rf "$dir/etcd"
    etcdctl snapshot restore "$dir/etcd.snapshot" --data-dir "$dir/etcd"
}

tear_down() {
    local part
    [[ -d $dir ]] || return 0
    for part in node controller-manager apiserver etcd; do
        stop "$part"
    done
    rm -rf "$dir"
}

# The janitor waits for a lock that only this script holds, and so outlives even a SIGKILL.
create_folder() {
    local parent=/dev/shm
    # A container's is too small for etcd.
    [[ -w $parent ]] && (($(df --output=avail -m "$parent" | tail -n 1) >= 1024)) || parent=/tmp
    dir=$(realpath "$(mktemp -d "${TMPDIR:-$parent}/hotpool.XXXXXX")")
    export HOTPOOL_CLUSTER=$dir KUBECONFIG=$dir/kubeconfig KUBECACHEDIR=$dir/kubectl
    trap tear_down EXIT
    exec 9>"$dir/lock"
    flock 9
    setsid --fork flock "$dir/lock" "$self" tear-down </dev/null &>/dev/null 9>&-
}

install_crds() {
    local count
    count=$(kubectl create -f "$1" | wc -l)
    until [[ $(kubectl get --raw /apis/hotpool.dev/v1alpha1 2>/dev/null |
        jq '[.resources[].kind] | unique | length') == "$count" ]]; do
        is_running apiserver || die "the API server ended while the CRDs were being installed"
        sleep 0.2
    done
}

# COMMAND runs in the background, for bash puts off its traps until a foreground command ends.
run_command() {
    local child status
    env --default-signal=INT,QUIT setpriv --pdeathsig TERM "$@" <&0 9>&- &
    child=$!
    trap 'kill -TERM "$child" 2>/dev/null || true' TERM HUP
    trap : INT
    while true; do
        wait "$child" && status=0 || status=$?
        kill -0 "$child" 2>/dev/null || return "$status"
    done
}

run() {
    local node=processes crds=$root/crds programs=""
    while [[ ${1:-} == -* ]]; do
        case $1 in
        --node) node=${2:-} && shift ;;
        --no-crds) crds="" ;;
        --crds) crds=${2:-} && shift ;;
        --programs) programs=${2:-} && shift ;;
        --) shift && break ;;
        *) die "unknown option $1" ;;
        esac
        [[ $node =~ ^(processes|empty|none)$ ]] ||
            die "--node is \"$node\"; it must be processes, empty or none"
        shift
    done
    (($#)) || die "run needs a command"

    "$root/hack/setup.sh" cluster
    create_folder
    define_parts "$node" "$programs"
    write_credentials
    start etcd
    start apiserver
    [[ -z $crds ]] || install_crds "$crds"
    start controller-manager # after the CRDs, or its garbage collector takes 30 s to learn of them
    [[ $node == none ]] || start node
    run_command "$@"
}

# disturb ACTION PART...
disturb() {
    local part
    (($# > 1)) || die "$1 needs a part: etcd, apiserver, controller-manager or node"
    [[ -e $dir/server ]] || die "$1 works only inside \`hack/cluster.sh run\`"
    for part in "${@:2}"; do
        [[ -e $dir/$part.command ]] ||
            die "\"$part\" is not one of etcd, apiserver, controller-manager and node"
        case $1 in
        start | stop) "$1" "$part" ;;
        restart) stop "$part" && start "$part" ;;
        pause) signal "$part" STOP ;;
        resume) signal "$part" CONT ;;
        snapshot | restore)
            [[ $part == etcd ]] || die "$1 works only on etcd"
            "$1"
            ;;
        esac
    done
}

[[ ${BASH_SOURCE[0]} == "$0" ]] || return 0 # hack/e2e/node.sh builds on the functions above

case ${1:-} in
run) run "${@:2}" ;;
stop | start | restart | pause | resume | snapshot | restore) disturb "$@" ;;
tear-down) [[ ! -e $dir/lock ]] || tear_down ;;
*) sed -n '2,/^set /s/^# \?//p' "$self" >&2 && exit 2 ;;
esac
