//! The figures of the prediction that `docs/model.md` works through.

use super::*;
use crate::analytic::timing::Timing;
use crate::prediction::Unit;
use crate::units::Cycles;

#[test]
fn the_manual_shows_what_the_equations_give() {
    let mi210 = device("mi210", &[]);
    let demand = demand("copy", &[("n", 1 << 24)], &mi210);
    let timing = Timing::of(&demand, &mi210, LaunchKind::Warm).unwrap();
    let (rounds, lifetime, dram) = (timing.rounds, timing.lifetime, timing.work.memory.dram);
    let time = |clocks: Cycles| format!("{:.1} µs", clocks.at(mi210.chip.clock).0 / 1e3);
    let count = (rounds.workgroups / rounds.resident).ceil();
    let units = Unit::RATED
        .iter()
        .filter(|&&unit| timing.busy[unit].0 > 0.0);
    let busy = units.map(|&unit| format!("| `{unit}` | {} |", time(timing.busy[unit])));
    let figures = [
        format!(
            "{} workgroups, {} at a time, in {count} rounds",
            rounds.workgroups, rounds.resident
        ),
        format!(
            "reads {:.0} MiB and writes {:.0} MiB",
            dram.read.0 / MIB,
            dram.written.0 / MIB
        ),
        format!("lifetime of {:.0} clocks", lifetime.whole.0),
        format!(
            "{:.0} go to issuing",
            lifetime.parts[crate::work::Stall::Executing].0
        ),
        format!("miss adds {:.0}", lifetime.miss_latency.0),
        format!("rounds would take {}", time(lifetime.whole * count)),
        format!("waves run for {}", time(timing.running)),
        format!("overhead of {} ns", mi210.launch.warm.0),
        format!("**{:.0} ns**", timing.time.0),
    ];
    let page = std::fs::read_to_string("docs/model.md")
        .unwrap()
        .replace('\n', " ");
    let missing: Vec<_> = busy
        .chain(figures)
        .filter(|text| !page.contains(text))
        .collect();
    assert!(missing.is_empty(), "{missing:#?}");
}
