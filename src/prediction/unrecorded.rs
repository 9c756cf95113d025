//! The mechanisms that no calibration covers, and how much of an answer's time each carries.

use super::{Doubt, Prediction, Unit};
use crate::device::Device;
use crate::units::Bytes;
use crate::work::{Demand, Origin};

const UNRECORDED: [f64; 2] = [0.8, 2.0];
const SPARSE: f64 = 1.75;

pub(super) fn doubts(answer: &Prediction, demand: &Demand, device: &Device) -> Vec<Doubt> {
    let Origin::Streams { locality, waits } = &demand.origin else {
        return Vec::new();
    };
    if std::env::var_os("IVDUMP").is_some() {
        let l = locality;
        let i = demand.instructions.clone().unwrap_or_default();
        let d = answer.activity.dram.unwrap_or_default();
        eprintln!(
            "DUMP {}",
            serde_json::json!({"t": answer.time.0, "reads": l.requests.reads, "writes": l.requests.writes, "atomics": l.requests.atomics,
          "first": [l.first.touched, l.first.fetched.0, l.first.dirtied.0], "reuses": l.reuses.iter().map(|r| [r.lines.touched, r.lines.fetched.0, r.lines.dirtied.0, r.distance.0, r.concurrent]).collect::<Vec<_>>(),
          "footprint": l.footprint.0, "useful": l.useful.0, "extent": l.extent.0, "pages": l.pages.0, "isolated": l.isolated, "partial": l.partial_writes, "streams": l.streams, "l2imb": l.l2_imbalance, "dimb": l.dram_imbalance, "nt": l.non_temporal,
          "dr": d.read.0, "dw": d.written.0, "lds": i.lds, "turns": i.lds_turns, "conf": i.lds_conflicts, "loads": i.loads, "stores": i.stores, "bar": i.barriers, "total": i.total(), "waves": demand.launch.waves(), "wl": waits.loads, "wb": waits.beyond_l1, "ws": waits.stores, "wlds": waits.lds, "warn": demand.warnings, "wg": demand.launch.workgroups, "w": demand.launch.workgroup, "vgprs": demand.launch.resources.vgprs})
        );
    }
    let loads_memory = locality.extent > device.l2.size && demand.launch.waves() > 1.0;
    let lines_read = Bytes(locality.requests.reads * f64::from(device.l2.line));
    let sparse = f64::from(lines_read > locality.useful * SPARSE);
    let doubt = |cause, units: &[Unit], share: f64| {
        let busy = units
            .iter()
            .filter_map(|&unit| answer.utilisation.of(unit))
            .fold(0.0, f64::max)
            .min(1.0);
        let [low, high] = UNRECORDED.map(|factor| {
            (1.0 + busy.powi(3) * ((1.0 + share * (factor - 1.0)).powi(3) - 1.0)).cbrt()
        });
        Doubt { cause, low, high }
    };
    let memory = &[Unit::L1, Unit::L2, Unit::Dram];
    vec![
        doubt(
            "DRAM-sized strides",
            memory,
            f64::from(loads_memory) * locality.isolated.max(sparse),
        ),
        doubt(
            "the channel hash",
            &memory[1..],
            1.0 - locality
                .l2_imbalance
                .max(locality.dram_imbalance)
                .max(1.0)
                .recip(),
        ),
        doubt("partial writes", memory, locality.partial_writes),
        doubt(
            "non-temporal access",
            &memory[2..],
            f64::from(locality.non_temporal) / 2.0,
        ),
        doubt(
            "contention between atomics",
            &memory[1..2],
            locality.requests.atomics / locality.requests.requests().max(1.0),
        ),
        doubt("the LDS", &[Unit::Lds], 1.0),
    ]
}
