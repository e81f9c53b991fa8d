#!/usr/bin/env bash
# Usage: archive.sh ROOT NAME:TAG [COMMAND...] >FILE.tar
# Packs a root folder as a one-layer image that runs as a non-root user, in the format of
# `docker save`. The same files give the same bytes.
set -euo pipefail

root=$1 name=$2
shift 2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

pack() {
    tar --create --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=go+rX,go-w "$@"
}

architecture=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
pack --directory="$root" . >"$work/layer.tar"
digest=$(sha256sum "$work/layer.tar" | cut -d' ' -f1)

jq --null-input --arg architecture "$architecture" --arg digest "sha256:$digest" '{
    os: "linux", $architecture, rootfs: {type: "layers", diff_ids: [$digest]},
    config: {User: "65532:65532", Env: ["PATH=/usr/local/bin:/usr/bin:/bin"], Entrypoint: $ARGS.positional}
}' --args -- "$@" >"$work/config.json"
jq --null-input --arg name "$name" \
    '[{Config: "config.json", RepoTags: [$name], Layers: ["layer.tar"]}]' >"$work/manifest.json"
pack --directory="$work" manifest.json config.json layer.tar
