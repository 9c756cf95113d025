//! The comparisons that steer a wave, by which workgroups are sorted into classes.

use super::Wave;
use super::extreme::Extreme;
use super::registers::{Lanes, each_lane};
use crate::kernel::compiled::isa::{Alu, Dependence};
use crate::work::Gap;

impl Wave<'_> {
    /// The gap between these pairs of sides, if the operation is a comparison that steers.
    pub(super) fn gap(&self, alu: &Alu, sides: impl Iterator<Item = (u64, u64)>) -> Option<Gap> {
        let instruction = &self.program.code.instructions[self.at];
        let (Dependence::Order(gap), true) = (alu.operation.dependence, instruction.steers) else {
            return None;
        };
        let accepted = self.registers.uniform(&alu.sources[2]);
        let outcomes = [0, 1, 2].map(|bit| accepted >> bit & 1 == 1);
        let gap = Gap::of_lanes(self.at as u64, sides.map(|(a, b)| gap(a, b)), outcomes)?;
        Some(Gap {
            is_minor: instruction.selects && outcomes[0] != outcomes[2],
            ..gap
        })
    }

    /// Notes the gap of a vector comparison, or one for each operand of the extreme that it compares.
    pub(super) fn note_gaps(
        &self,
        alu: &Alu,
        sides: [&Lanes; 2],
        extreme: Option<&Extreme>,
        gaps: &mut Vec<Gap>,
    ) {
        let lanes = self.registers.exec();
        let gap = |[a, b]: [&Lanes; 2]| self.gap(alu, each_lane(lanes).map(|at| (a[at], b[at])));
        let compared =
            extreme.and_then(|extreme| Some((extreme, extreme.side(alu, sides, lanes)?)));
        let Some((extreme, side)) = compared else {
            return gaps.extend(gap(sides));
        };
        for (number, operand) in (1..).zip(&extreme.operands) {
            let mut sides = sides;
            sides[side] = operand;
            gaps.extend(gap(sides).map(|gap| Gap {
                site: gap.site | number << u32::BITS,
                ..gap
            }));
        }
    }
}
