//! What can be said of a trace that has times and no counters.

use super::interval::arithmetic_rate;
use super::run::Run;
use crate::device::Device;
use crate::trace::CounterPlan;
use crate::units::Nanoseconds;

/// The range that peak rates give the speed-up of such dispatches, and how to get an answer.
pub(super) fn outlook(run: &Run, from: &Device, to: &Device) -> Option<String> {
    let uncounted = || {
        let recorded = run.dispatches().filter(|one| !one.is_modelled());
        let recorded = recorded.filter_map(|one| one.job.recorded.as_ref());
        recorded.filter(|dispatch| dispatch.counters.is_empty())
    };
    let total: Nanoseconds = uncounted().filter_map(|dispatch| dispatch.measured).sum();
    if total.0 == 0.0 {
        return None;
    }
    let small = uncounted().filter(|dispatch| dispatch.leaves_idle(to));
    let small: Nanoseconds = small.filter_map(|dispatch| dispatch.measured).sum();
    let vector = arithmetic_rate(to) / arithmetic_rate(from);
    let gains = [
        ("memory", to.dram.bandwidth.0 / from.dram.bandwidth.0),
        ("vector arithmetic", vector),
        (
            "16-bit matrix arithmetic",
            vector * to.matrix.f16 / from.matrix.f16,
        ),
    ];
    let gains = gains.into_iter().filter(|(_, gain)| gain.is_normal());
    let gains =
        Vec::from_iter(gains.map(|(limit, gain)| format!("{gain:.2}× if {limit} limits it")));
    Some(format!(
        "without counters, only peak rates can be compared: a kernel gains up to {}, and nothing if it is \
         short or waits on latency. {:.0}% of the time is in grids too small to reach all {} CUs. For an \
         answer, {}",
        gains.join(", "),
        100.0 * (small / total),
        to.chip.cus,
        CounterPlan::commands(Some(from))
    ))
}
