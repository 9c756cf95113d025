//! The line that takes the most turns for atomics, among the workgroups that are resident together.
//!
//! Lines are hashed to buckets, and judged as channels are. Each sampled workgroup is taken at a random
//! point of its loops, since those that meet on a line fall out of step.

use super::glimpse::Glimpses;
use super::reuse::LineShape;
use super::spread::ChannelLoad;
use crate::Result;
use crate::hardware::atomics;
use crate::hash::draw;
use crate::work::sampler::{BUDGET, Plan, Sampler, Step, evenly, stratified};
use crate::work::{AccessKind, Op, Space};

/// So many lines take more turns together than any card's channels pass on.
const BUCKETS: u64 = 4096;
const SAMPLED_WAVES: u64 = 256;
const FEWEST_WORKGROUPS: usize = 8;
const STEPS: u64 = BUDGET / 12;

/// That line's turns, for each atomic request of the launch.
pub(super) fn turns_per_request(glimpses: &Glimpses<'_>) -> Result<f64> {
    let (program, dispatch) = (glimpses.reader.program, glimpses.dispatch);
    let line_bits = LineShape::of(glimpses.reader.device).bits;
    let (waves, start) = (program.launch().waves_per_workgroup(), glimpses.start());
    let count = SAMPLED_WAVES / u64::from(waves);
    let mut lines = ChannelLoad::new(BUCKETS as usize, dispatch.resident <= count);
    let (mut requests, mut turns, mut spent) = (0.0, 0.0, 0);
    let ranks = stratified(start..start + dispatch.resident, count).zip(evenly());
    for (read, ((rank, _), share)) in ranks.enumerate() {
        if spent > STEPS && read >= FEWEST_WORKGROUPS {
            break;
        }
        for wave in 0..waves {
            let stream = program.wave(dispatch.nth(rank), wave);
            let mut wave = Sampler::new(stream, Plan::Around(share), STEPS);
            while let Some(step) = wave.next()? {
                if let Step::Op(Op::Access(access), weight) = step
                    && (access.space, access.kind) == (Space::Global, AccessKind::Atomic)
                {
                    for request in atomics::requests(access) {
                        let own = weight * f64::from(request.line_turns);
                        lines.add(draw(request.address >> line_bits, BUCKETS) as usize, own);
                        (requests, turns) = (requests + weight, turns + own);
                    }
                }
            }
            spent += wave.cost();
        }
        lines.end_wave();
    }
    Ok(turns / f64::max(requests, 1.0) * lines.imbalance() / BUCKETS as f64)
}
