//! The way that one workgroup takes through its kernel, and how near it came to taking another.
//!
//! Only the first and the last iteration of each loop are read.

use crate::Result;
use crate::hash::combine;
use crate::work::sampler::{Plan, Sampler, Step};
use crate::work::{Op, Program, Slack, Space};

/// The instructions that an access counts for in a length, because a wave waits for it.
pub(crate) const ACCESS_LENGTH: f64 = 32.0;
/// Steps of a wave after which its loops are read in their last iteration alone.
const MAX_STEPS: u64 = 8192;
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
    pub slacks: Vec<Slack>,
    /// The steps that it took to read.
    pub effort: u64,
    /// Whether some waves were not read.
    pub is_partial: bool,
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
        let mut wave = Sampler::new(program.wave(workgroup, wave), Plan::Ends, MAX_STEPS);
        *wave.stream().slacks() = Some(Vec::new());
        let (mut steps, mut length, mut context) = (0, 0.0, 0);
        loop {
            steps += 1;
            let (outer, mut trip_count) = (context, None);
            let step = wave.next()?;
            let (ended, has_moved) = (
                step.is_none(),
                matches!(step, Some(Step::Iteration(_) | Step::Exit)),
            );
            let (mark, instructions, weight) = match step {
                Some(Step::Op(op, weight)) => {
                    let (mark, instructions) = self.note(op);
                    (mark, instructions, weight)
                }
                Some(Step::Iteration(_)) => {
                    let entered = wave.loops().last().filter(|open| open.read == 1);
                    trip_count = entered.map(|open| open.trip_count.min(1 << 60) as i64);
                    (3 << 8, 0.0, 0.0)
                }
                _ => (4 << 8, 0.0, 0.0),
            };
            if has_moved {
                let reads = wave.loops().iter().map(|open| open.read);
                context = reads.fold(0, combine);
            }
            length += weight * instructions;
            self.route = combine(self.route, mark ^ f64::to_bits(instructions));
            let known = self.slacks.len();
            (wave.stream().slacks().iter_mut()).for_each(|noted| self.slacks.append(noted));
            // A single iteration is read otherwise than several are.
            let count = trip_count.map(|count| Slack::of(TRIP_COUNT, [count - 1; 3], Slack::ABOVE));
            self.slacks.extend(count);
            for slack in &mut self.slacks[known..] {
                slack.site = combine(outer, slack.site);
            }
            if ended {
                break;
            }
        }
        self.length = self.length.max(length);
        self.effort += STEPS_TO_START + wave.cost().max(steps);
        Ok(())
    }

    /// What tells an operation from others, and its length.
    fn note(&mut self, op: Op<'_>) -> (u64, f64) {
        match op {
            Op::Execute { class, count, .. } => (class as u64, count.into()),
            Op::Matrix { count, .. } => (1 << 8, count.into()),
            Op::Access(access) => {
                if access.space == Space::Global {
                    self.touches_memory = true;
                    self.lanes += u64::from(access.lanes.count_ones());
                }
                (u64::from(access.site + 1) << 16, ACCESS_LENGTH)
            }
            _ => (2 << 8, 1.0),
        }
    }
}
