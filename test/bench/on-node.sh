#!/usr/bin/env bash
# Usage, inside hack/e2e/cluster.sh: on-node.sh COMMAND...
# Gives the cluster what the local one has from the start, and runs COMMAND.
set -euo pipefail

{
    ctr --namespace k8s.io images import "$BUILD"/images/hotpool-example-worker*.tar
    kubectl create -f crds
    kubectl wait --for condition=Established --timeout 60s -f crds
} >&2
exec "$@"
