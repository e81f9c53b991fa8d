#!/usr/bin/env bash
# Usage: rootfs.sh ROOT [PATH...]
# Completes an image's root folder: copies each PATH of this machine to the same place under ROOT,
# then adds the shared libraries that anything under ROOT loads.
set -euo pipefail
umask 022

root=$1
shift

copy() {
    xargs --no-run-if-empty -d '\n' cp --recursive --dereference --parents --target-directory="$root"
}

libraries() {
    # ldd fails on scripts and data, which need nothing.
    { find "$root" -type f \( -perm -u+x -o -name '*.so' \) -exec ldd {} + 2>/dev/null || true; } |
        awk -v root="$root" '/^\t/ && $(NF - 1) ~ /^\// && index($(NF - 1), root) != 1 {print $(NF - 1)}' |
        sort -u
}

mkdir -p "$root/etc"
root=$(realpath "$root")
if (($#)); then printf '%s\n' "$@" | copy; fi
libraries | copy
echo 'nonroot:x:65532:65532::/:/sbin/nologin' >"$root/etc/passwd"
echo 'nonroot:x:65532:' >"$root/etc/group"
chmod -R u+w,go+rX,go-w "$root"
