//! Moves between lanes.

use super::{Registers, each_lane};
use crate::kernel::compiled::isa::{Pattern, Permute};
use crate::work::LANES;

impl Registers {
    /// Returns the lane that each has read, if any.
    pub fn permute(&mut self, permute: &Permute) -> [Option<u8>; LANES] {
        let active = self.exec();
        let named = |by, offset: u32, lane: usize| {
            (self.vector(by)[lane].wrapping_add(offset) / 4 % 64) as u8
        };
        let sources = match permute.pattern {
            Pattern::Fixed(sources) => sources,
            Pattern::Pull(by, offset) => std::array::from_fn(|lane| named(by, offset, lane)),
            Pattern::Push(by, offset) => {
                let mut sources = [Pattern::NO_LANE; LANES];
                each_lane(active)
                    .for_each(|lane| sources[usize::from(named(by, offset, lane))] = lane as u8);
                sources
            }
        };
        let readable = if permute.reads_inactive {
            u64::MAX
        } else {
            active
        };
        let sources = sources
            .map(|from| (from != Pattern::NO_LANE && readable >> from & 1 == 1).then_some(from));
        let from = self.vector(permute.from);
        let values = sources.map(|lane| lane.map_or(0, |lane| from[usize::from(lane)]));
        self.set_vector(permute.result, active, &values);
        if let Some(mask) = permute.found {
            let found =
                (sources.iter().rev()).fold(0, |found, own| found << 1 | u64::from(own.is_some()));
            self.set_scalar(mask, found);
        }
        sources
    }
}
