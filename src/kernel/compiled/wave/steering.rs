//! The comparisons that steer a wave, by which workgroups are sorted into strata.

use super::Wave;
use super::extreme::Extreme;
use super::registers::{Lanes, each_lane};
use crate::kernel::compiled::isa::{Alu, Taint};
use crate::work::{Role, Slack};

impl Wave<'_> {
    /// The slack between these pairs of sides, if the operation is a comparison that steers.
    pub(super) fn slack(
        &self,
        alu: &Alu,
        sides: impl Iterator<Item = (u64, u64)>,
    ) -> Option<Slack> {
        let instruction = &self.program.code.instructions[self.at];
        let Taint::Order(slack) = alu.operation.taint else {
            return None;
        };
        let accepted = self.registers.uniform(&alu.sources[2]);
        let outcomes = [0, 1, 2].map(|bit| accepted >> bit & 1 == 1);
        // The corrections within a division, which most addresses have, compare by order.
        let is_order = outcomes[0] != outcomes[2];
        let role = match (instruction.steers, instruction.selects) {
            (true, true) if is_order => Role::Correction,
            (true, _) => Role::Guard,
            (false, true) if !is_order => Role::Address,
            (false, _) => return None,
        };
        let slack = Slack::of_lanes(self.at as u64, sides.map(|(a, b)| slack(a, b)), outcomes)?;
        Some(Slack { role, ..slack })
    }

    /// Notes the slack of a vector comparison, or one for each operand of the extreme that it compares.
    pub(super) fn note_slacks(
        &self,
        alu: &Alu,
        sides: [&Lanes; 2],
        extreme: Option<&Extreme>,
        slacks: &mut Vec<Slack>,
    ) {
        let lanes = self.registers.exec();
        let slack =
            |[a, b]: [&Lanes; 2]| self.slack(alu, each_lane(lanes).map(|at| (a[at], b[at])));
        let compared =
            extreme.and_then(|extreme| Some((extreme, extreme.side(alu, sides, lanes)?)));
        let Some((extreme, side)) = compared else {
            return slacks.extend(slack(sides));
        };
        for (number, operand) in (1..).zip(&extreme.operands) {
            let mut sides = sides;
            sides[side] = operand;
            slacks.extend(slack(sides).map(|slack| Slack {
                site: slack.site | number << u32::BITS,
                ..slack
            }));
        }
    }
}
