#!/bin/sh
# Fits a shipped device's `sim.*` values, on top of those that calibrate.sh gives it.
#
#   models/calibrate-sim.sh DEVICE [FLAGS OF `wavecast calibrate`...]
#
# A fit simulates each row some tens of times, so it takes evenly spaced rows of each table.
# WAVECAST_DATA names the folder of recordings, and WAVECAST the program if it is not on the path.
set -eu
device=${1:?usage: $0 mi100|mi210 [--in-place] [--json]}
data=${WAVECAST_DATA:?set it to the folder of recordings}
shift

sample=$(mktemp -d)
trap 'rm -r "$sample"' EXIT
for choice in occupancy:9 launch:13 working-set:61; do
    table=${choice%:*}.csv
    awk -F, -v device="$device" -v step="${choice#*:}" \
        'NR == 1 { header = $0 } $1 == device && ++rows % step == 0 { if (rows == step) print header; print }' \
        "$data/microbench/$table" >"$sample/$table"
    [ -s "$sample/$table" ] || rm "$sample/$table"
done
"${WAVECAST:-wavecast}" calibrate --device "$(dirname "$0")/devices/$device.toml" --engine sim --quick \
    "$@" "$sample"/*.csv
