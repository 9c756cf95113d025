#!/bin/sh
# Runs the calibration that gives a shipped device its fitted values and intervals.
#
#   models/calibrate.sh DEVICE [FLAGS OF `wavecast calibrate`...]
#
# WAVECAST_DATA names the folder of recordings, and WAVECAST the program if it is not on the path.
set -eu
usage="usage: $0 mi100|mi210|mi250 [--in-place] [--quick] [--json]"
device=${1:?$usage}
data=${WAVECAST_DATA:?set it to the folder of recordings}
root=$(dirname "$0")/..
shift

case $device in
mi100)
    ;;
mi210)
    set -- "$@" "$data"/apps/mi250-*
    ;;
mi250)
    # It keeps the MI210's values, so its few partial profiles only measure an interval.
    set -- "$@" --fit none
    ;;
*)
    echo "$usage" >&2
    exit 2
    ;;
esac
if [ "$device" != mi250 ]; then
    set -- "$@" "$root/validation/recordings/mixbench-$device-counters.toml" \
        "$data/workloads/vcopy-$device" "$data"/microbench/*.csv
fi
exec "${WAVECAST:-wavecast}" calibrate --device "$root/models/devices/$device.toml" \
    "$@" "$data/apps/$device"-*
