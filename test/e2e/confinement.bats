#!/usr/bin/env bats
# What the shim's account may do, tried on a real worker and on a pod that is none.

load helpers

setup_file() {
    set_up_tenant
    WORKER=$(field worker "$(acquire acme)")
    FOREIGN=$(k get pods --selector app.kubernetes.io/name=acme-app -o 'jsonpath={.items[0].metadata.name}')
    export WORKER FOREIGN
}

AS_SHIM=--as=system:serviceaccount:hotpool-system:hotpool-shim

as_shim() {
    k "$AS_SHIM" "$@"
}

# patch_metadata POD JSON: a dry run passes through admission like any write.
patch_metadata() {
    as_shim patch pod "$1" --dry-run=server --type merge --patch "{\"metadata\": $2}"
}

@test "the shim can change a worker's state, session and autoscaler metadata" {
    patch_metadata "$WORKER" '{"labels": {"hotpool.dev/state": "hot_idle"}, "managedFields": [{}],
        "annotations": {"hotpool.dev/session": null, "karpenter.sh/do-not-disrupt": null}}'
}

@test "the shim cannot create, delete, evict or enter pods" {
    says 'cannot create resource "pods"' as_shim run other --image acme-app:1.0
    says 'cannot delete resource "pods"' as_shim delete pod "$WORKER"
    for subresource in eviction exec attach portforward; do
        says '^no' as_shim auth can-i create pods --subresource "$subresource"
    done
    for subresource in status ephemeralcontainers resize; do
        says '^no' as_shim auth can-i patch pods --subresource "$subresource"
    done
}

@test "the shim cannot change a worker's spec" {
    says "may not change a pod's spec" as_shim set image "pod/$WORKER" worker=acme-app:1.0
    says "may not change a pod's spec" as_shim patch pod "$WORKER" --patch '{"spec": {"activeDeadlineSeconds": 1}}'
}

@test "the shim cannot change, remove or add a label but the state" {
    for label in hotpool.dev/{pool,org,image,cpu,memory,version}; do
        says 'no label but' patch_metadata "$WORKER" "{\"labels\": {\"$label\": \"other\"}}"
        says 'no label but' patch_metadata "$WORKER" "{\"labels\": {\"$label\": null}}"
    done
    says 'no label but' patch_metadata "$WORKER" '{"labels": {"app": "other"}}'
    says 'only to hot' patch_metadata "$WORKER" '{"labels": {"hotpool.dev/state": "idle"}}'
    says 'only to hot' patch_metadata "$WORKER" '{"labels": {"hotpool.dev/state": null}}'
}

@test "the shim cannot change a worker's owners, finalizers or fixed annotations" {
    says 'forbidden' patch_metadata "$WORKER" '{"ownerReferences": null}'
    says 'finalizers' patch_metadata "$WORKER" '{"finalizers": ["example.com/stay"]}'
    for annotation in hotpool.dev/{org-uid,container,activate,reset,activated-at} other; do
        says 'only the session' patch_metadata "$WORKER" "{\"annotations\": {\"$annotation\": \"other\"}}"
    done
    says 'only the session' patch_metadata "$WORKER" '{"annotations": null}'
}

@test "the shim cannot touch a pod that no pool owns" {
    says 'only pods that a WorkerPool or a WorkerSet owns' patch_metadata "$FOREIGN" '{"labels": {"hotpool.dev/state": "hot"}}'
    says 'only pods that a WorkerPool or a WorkerSet owns' patch_metadata "$FOREIGN" '{"annotations": {"hotpool.dev/ttl": "1s"}}'
}

@test "the shim can read its own three Secrets and no other, and write none" {
    k create secret generic hotpool-signing-key
    says 'cannot list' as_shim get secrets --field-selector metadata.name=hotpool-signing-key

    for name in hotpool-signing-key hotpool-keyring hotpool-shim-tls; do
        is "secret/$name" system "$AS_SHIM" get secrets --field-selector "metadata.name=$name" -o name
        says '^no' system "$AS_SHIM" auth can-i patch "secret/$name"
    done
    says 'cannot list' system "$AS_SHIM" get secrets --field-selector metadata.name=hotpool-ca
    says 'cannot get' system "$AS_SHIM" get secret hotpool-ca
    says 'cannot list' system "$AS_SHIM" get secrets
    says '^no' system "$AS_SHIM" auth can-i create secrets
}

@test "the servers and workers run where Pod Security refuses a pod that is not restricted" {
    says 'forbidden: violates PodSecurity "restricted' system run lax --image acme-app:1.0
    says 'forbidden: violates PodSecurity "restricted' k run lax --image acme-app:1.0
    is Running pod_field "$WORKER" .status.phase
    is 'Running Running Running Running' system get pods -o 'jsonpath={.items[*].status.phase}'
}
