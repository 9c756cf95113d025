//! The way that one workgroup takes through its kernel, and how near it came to taking another.
//!
//! Only the first and the last iteration of each loop are read, The first stands for those before a
//! guard turns, or else for half.

use super::{Gap, Op, Program, Space};
use crate::Result;
use crate::hash::combine;

/// The instructions that an access counts for in a length, because a wave waits for it.
pub(crate) const ACCESS_LENGTH: f64 = 32.0;
/// Steps of a wave after which its loops are read in their last iteration alone.
const MAX_STEPS: u64 = 4096;
/// Steps that take as long to read as a wave does to start.
const STEPS_TO_START: u64 = 8;
/// The site of a loop's count of iterations.
const TRIP_COUNT: u64 = u32::MAX as u64;

#[derive(Debug, Default)]
pub(super) struct Path {
    /// A hash of the instructions that each wave executes, however often its loops repeat them.
    pub route: u64,
    /// A rough measure of the longest wave, in instructions.
    pub length: f64,
    pub touches_memory: bool,
    /// The active lanes of the global accesses that were read.
    pub lanes: u64,
    /// Every comparison, in order. A site tells the iterations of the loops around it too.
    pub gaps: Vec<Gap>,
    /// The steps that it took to read.
    pub effort: u64,
    /// Whether some waves were not read.
    pub is_partial: bool,
}

/// An open loop, and the weight and the context outside it.
struct Loop {
    has_begun: bool,
    /// The iterations that the last one stands for.
    rest: f64,
    weight: f64,
    context: u64,
}

impl Path {
    /// The path of a workgroup. Its first and last waves come first, and any that are left once
    /// `effort` is spent are not read.
    pub fn of(program: &dyn Program, workgroup: u64, effort: u64) -> Result<Self> {
        let (mut path, waves) = (Self::default(), program.launch().waves_per_workgroup());
        for wave in [0].into_iter().chain((1..waves).rev()) {
            path.is_partial = path.effort > effort;
            if !path.is_partial {
                path.follow(program, workgroup, wave)?;
            }
        }
        Ok(path)
    }

    fn follow(&mut self, program: &dyn Program, workgroup: u64, wave: u32) -> Result<()> {
        let mut stream = program.wave(workgroup, wave);
        stream.record_gaps();
        let mut loops: Vec<Loop> = Vec::new();
        let (mut steps, mut length, mut weight, mut context) = (0, 0.0, 1.0, 0);
        loop {
            steps += 1;
            let outer = context;
            let (mut trips, mut ended) = (None, false);
            let (step, instructions) = match stream.next()? {
                Some(Op::Execute { class, count, .. }) => (class as u64, count.into()),
                Some(Op::Matrix { count, .. }) => (1 << 8, count.into()),
                Some(Op::Wait(_) | Op::Barrier) => (2 << 8, 1.0),
                Some(Op::Access(access)) => {
                    if access.space == Space::Global {
                        self.touches_memory = true;
                        self.lanes += u64::from(access.lanes.count_ones());
                    }
                    (u64::from(access.site + 1) << 16, ACCESS_LENGTH)
                }
                Some(Op::LoopStart) => {
                    stream.check_effort()?;
                    loops.push(Loop {
                        has_begun: false,
                        rest: 0.0,
                        weight,
                        context,
                    });
                    (3 << 8, 0.0)
                }
                Some(Op::Iteration { remaining }) => {
                    if let Some(open) = loops.last_mut() {
                        let is_first = !std::mem::replace(&mut open.has_begun, true);
                        let is_hurried = steps > MAX_STEPS;
                        if is_first {
                            let own = match is_hurried || remaining == 1 {
                                true => remaining as f64,
                                false => match stream.steady() {
                                    steady if steady < remaining => steady as f64,
                                    _ => remaining as f64 / 2.0,
                                },
                            };
                            (weight, open.rest) = (open.weight * own, remaining as f64 - own);
                            trips = Some(remaining.min(1 << 60) as i64);
                        } else {
                            weight = open.weight * open.rest;
                        }
                        if remaining > 1 && (is_hurried || !is_first) {
                            stream.skip(remaining - 1)?;
                        }
                        context = combine(open.context, 1 + u64::from(is_first));
                    }
                    (4 << 8, 0.0)
                }
                Some(Op::LoopEnd) => {
                    if let Some(ended) = loops.pop() {
                        (weight, context) = (ended.weight, ended.context);
                    }
                    (5 << 8, 0.0)
                }
                None => {
                    ended = true;
                    (6 << 8, 0.0)
                }
            };
            length += weight * instructions;
            self.route = combine(self.route, step ^ f64::to_bits(instructions));
            let known = self.gaps.len();
            stream.take_gaps(&mut self.gaps);
            // A single iteration is read otherwise than several are.
            let count = trips.map(|trips| Gap::of(TRIP_COUNT, [trips - 1; 3], Gap::ABOVE));
            self.gaps.extend(count);
            for gap in &mut self.gaps[known..] {
                gap.site = combine(outer, gap.site);
            }
            if ended {
                break;
            }
        }
        self.length = self.length.max(length);
        self.effort += STEPS_TO_START + steps.max(stream.effort());
        Ok(())
    }
}
