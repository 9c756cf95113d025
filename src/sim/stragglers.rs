//! The few workgroups that run far longer than the rest.
//!
//! No steady state stands for them, so each is simulated. It overlaps the workgroups that are
//! dispatched after it, so only the time that was jumped over before its start delays its end.

use super::setup::Setup;
use crate::units::Cycles;
use std::ops::Range;

pub(super) struct Stragglers {
    /// In order of dispatch, each with the clocks that were jumped over before it.
    all: Vec<(u64, Cycles)>,
    dispatched: usize,
    /// When the last of them ends, in the whole launch.
    pub end: Cycles,
}

impl Stragglers {
    pub fn of(setup: &Setup<'_>) -> Self {
        let classes = (setup.classes.all.iter()).filter(|class| setup.straggles(class));
        let tiles = classes.flat_map(|class| &class.tiles);
        let members = tiles.flat_map(|(tile, _)| (0..tile.count()).map(|index| tile.member(index)));
        let mut all: Vec<_> = members.map(|member| (member, Cycles(0.0))).collect();
        all.sort_by_key(|straggler| straggler.0);
        Self {
            all,
            dispatched: 0,
            end: Cycles(0.0),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The next one to be dispatched, if the dispatcher has got to it or jumped over it.
    pub fn due(&self, reached: u64) -> Option<u64> {
        let &(next, _) = self.all.get(self.dispatched)?;
        (next <= reached).then_some(next)
    }

    pub fn take(&mut self) {
        self.dispatched += 1;
    }

    /// Notes a jump that stands for `clocks`, and says how many stragglers lay in it.
    pub fn jump(&mut self, over: Range<u64>, clocks: Cycles) -> u64 {
        let mut passed = 0;
        for (workgroup, delay) in &mut self.all[self.dispatched..] {
            let share =
                workgroup.saturating_sub(over.start) as f64 / (over.end - over.start) as f64;
            *delay += clocks * share.min(1.0);
            passed += u64::from(over.contains(workgroup));
        }
        passed
    }

    /// Notes the end of one, and gives the clocks that were jumped over before it.
    pub fn retire(&mut self, workgroup: u64, end: Cycles) -> Cycles {
        let place = self.all.partition_point(|other| other.0 < workgroup);
        let delay = self.all[place].1;
        self.end = self.end.max(end + delay);
        delay
    }
}
