#!/bin/sh
# Fits the `library.*` keys of a shipped device, after `calibrate.sh` has fitted the hardware's.
#
#   models/calibrate-libraries.sh DEVICE [FLAGS OF `wavecast calibrate`...]
#
# The recorded models are never given to it, so that they can check it.
set -eu
usage="usage: $0 mi100|mi210|mi300x [--in-place] [--quick] [--json]"
device=${1:?$usage}
data=${WAVECAST_DATA:?set it to the folder of recordings}
root=$(dirname "$0")/..
shift

case $device in
mi100 | mi210) cases='linear bmm elementwise softmax layer-norm' ;;
mi300x)
    cases=tuned-f16
    set -- "$@" "$data"/operators/traces/*-mi300x.json.gz
    ;;
*)
    echo "$usage" >&2
    exit 2
    ;;
esac
for case in $cases; do
    set -- "$@" "$root/validation/operators/$case.toml"
done
exec "${WAVECAST:-wavecast}" calibrate --device "$root/models/devices/$device.toml" "$@"
