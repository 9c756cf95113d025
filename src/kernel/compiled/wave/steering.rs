//! The comparisons that steer a wave: those of a loop show how far it can be fast-forwarded, and all
//! sort the workgroups into strata.

use super::{Run, Wave};
use crate::kernel::compiled::isa::{Alu, Taint, each_lane};
use crate::work::{Role, Slack};

impl Wave<'_> {
    /// Notes how near an operation on known values came to turning, if it compares integers.
    #[inline]
    pub(super) fn watch_comparison(&self, alu: &Alu, lanes: u64, run: &mut Run) {
        let Taint::Order(above) = alu.operation.taint else {
            return;
        };
        let values = &self.registers.values;
        let sides = |lane| [0, 1].map(|side| values.at(&alu.sources[side], lane));
        if let Some(trace) = &mut run.trace {
            trace.compare(each_lane(lanes).map(sides).map(|[a, b]| above(a, b)));
        }
        let accepted = values.at(&alu.sources[2], 0);
        let outcomes = [0, 1, 2].map(|bit| accepted >> bit & 1 == 1);
        let Some((slacks, role)) = run.slacks.as_mut().zip(self.role(outcomes)) else {
            return;
        };
        let mut note = |number: u64, sides: &dyn Fn(usize) -> [u64; 2]| {
            let differences = each_lane(lanes).map(sides).map(|[a, b]| above(a, b));
            let slack =
                Slack::of_lanes(self.at as u64 | number << u32::BITS, differences, outcomes);
            slacks.extend(slack.map(|slack| Slack { role, ..slack }));
        };
        let extreme = run.extreme.as_deref();
        let Some((extreme, side)) = extreme.and_then(|own| Some((own, own.side(alu, values)?)))
        else {
            return note(0, &sides);
        };
        for (number, operand) in (1..).zip(&extreme.operands) {
            note(number, &|lane| {
                let mut sides = sides(lane);
                sides[side] = operand[lane].into();
                sides
            });
        }
    }

    fn role(&self, [less, _, greater]: [bool; 3]) -> Option<Role> {
        let instruction = &self.code.instructions[self.at];
        // The corrections within a division, which most addresses have, compare by order.
        match (
            instruction.steers,
            instruction.selects.is_some(),
            less != greater,
        ) {
            (true, true, true) => Some(Role::Correction),
            (true, ..) => Some(Role::Guard),
            (false, true, false) => Some(Role::Address),
            (false, ..) => None,
        }
    }
}
