#!/bin/sh
# Runs the calibration that gives a shipped device its fitted values and intervals.
#
#   models/calibrate.sh DEVICE [FLAGS OF `wavecast calibrate`...]
#
# WAVECAST_DATA names the folder of recordings, and WAVECAST the program if it is not on the path.
set -eu
usage="usage: $0 mi100|mi210|mi300x|mi300a|mi350x|gtx260 [--in-place] [--quick] [--json]"
device=${1:?$usage}
data=${WAVECAST_DATA:?set it to the folder of recordings}
root=$(dirname "$0")/..
shift

calibrate() {
    exec "${WAVECAST:-wavecast}" calibrate --device "$root/models/devices/$device.toml" "$@"
}

# The ordinary programs that were timed on some cards. Their rewrites are meant for clang-19.
programs() {
    grep -lE "^($1)," "$data"/programs/*.csv
}

IFS='
'
case $device in
gtx260) calibrate "$@" radixsort-gtx260 ;;
mi300x | mi300a)
    # Its siblings differ only in their compute units, their memory and their cap.
    [ "$device" = mi300a ] || set -- "$@" "$data"/scaling/clock.csv "$data"/scaling/power.csv \
        "$data"/scaling/faster-memory.csv "$data"/scaling/cus-*.csv
    [ "$device" = mi300x ] || set -- "$@" "$data"/scaling/partitions.csv
    calibrate "$@" --compiler clang-19 "$data/mi300/$device"-*.csv $(programs "$device")
    ;;
mi350x) calibrate "$@" "$data"/scaling/mi350x.csv ;;
mi100) set -- "$@" $(programs mi100) ;;
# A die of an MI250 has the same compute units, and gives the only partial profiles.
mi210) set -- "$@" "$data"/apps/mi250-* $(programs 'mi210|mi250|mi250x') ;;
*)
    echo "$usage" >&2
    exit 2
    ;;
esac
calibrate "$@" --compiler clang-19 "$root/validation/recordings/mixbench-$device-counters.toml" \
    "$data/workloads/vcopy-$device" "$data"/microbench/*.csv "$data"/patterns/*.csv \
    "$data/apps/$device"-*
