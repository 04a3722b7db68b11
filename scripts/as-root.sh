#!/bin/sh
# Runs this same node as root. sudo's own PATH may have another, or none.
if [ "$(id -u)" = 0 ]; then exec node "$@"; fi
echo 'Disks and kernel probes need root, so this runs through sudo.' >&2
exec sudo env CI="$CI" "$(command -v node)" "$@"
