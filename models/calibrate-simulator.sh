#!/bin/sh
# Fits the simulator's own keys of a shipped device, after `calibrate.sh` has fitted the shared ones.
#
#   models/calibrate-simulator.sh DEVICE [FLAGS OF `wavecast calibrate`...]
#
# Every row is simulated some tens of times, so a few evenly spaced rows stand for each table.
set -eu
device=${1:?usage: $0 mi100|mi210 [--in-place] [--quick] [--json]}
data=${WAVECAST_DATA:?set it to the folder of recordings}
root=$(dirname "$0")/..
shift

case $device in
# The MI100's tables cannot identify the length of a burst of writes.
mi100) cards=mi100 keys=sim.dram_loss ;;
*) cards='mi210|mi250|mi250x' keys=sim.dram_loss,sim.write_burst_ns ;;
esac
tables=$(mktemp -d)
trap 'rm -r "$tables"' EXIT
for table in "$data"/microbench/launch.csv "$data"/microbench/occupancy.csv \
    "$data"/microbench/working-set.csv "$data"/patterns/*.csv; do
    # The patterns' kernels ship under the names of their files.
    rows=$(grep -E "^($cards)," "$table" | sed 's/\.toml,/,/')
    [ -n "$rows" ] || continue
    {
        head -n 1 "$table"
        echo "$rows" | awk '{ row[NR] = $0 }
            END { n = int(sqrt(NR) / 2 + 0.5); for (k = 0; k < n; k++) print row[int((k + 0.5) * NR / n) + 1] }'
    } >"$tables/$(basename "$table")"
done
"${WAVECAST:-wavecast}" calibrate --engine sim --device "$root/models/devices/$device.toml" \
    --fit "$keys" "$@" "$tables"/*.csv
