#!/usr/bin/env bash
# Usage, inside hack/e2e/cluster.sh: run.sh [--keep] [TOPIC...]
# Loads the images, and runs the cases in test/e2e/TOPIC.bats (default: all).
set -euo pipefail
cd "${0%/*}/../.."

keep=false
[[ ${1:-} != --keep ]] || { keep=true && shift; }
files=()
for topic; do
    [[ -e test/e2e/$topic.bats ]] || {
        echo "e2e: no topic \"$topic\"; there are: $(basename -s .bats test/e2e/*.bats | xargs)" >&2
        exit 2
    }
    files+=("test/e2e/$topic.bats")
done

for image in "$BUILD"/images/*.tar "$BUILD"/images/e2e/*.tar; do
    ctr --namespace k8s.io images import "$image" >/dev/null
done

status=0
TMPDIR=$HOTPOOL_CLUSTER bats --tap --timing --print-output-on-failure "${files[@]:-test/e2e}" |
    tee "$HOTPOOL_CLUSTER/results" || status=$?
awk '/^ok /{passed++} /^not ok /{failed++} END{printf "%d passed, %d failed\n", passed, failed}' \
    "$HOTPOOL_CLUSTER/results"

if $keep; then
    echo "The cluster stays up until Ctrl-C. From another terminal: hack/e2e/cluster.sh exec" >&2
    sleep infinity
fi
exit "$status"
