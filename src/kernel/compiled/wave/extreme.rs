//! The latest `max` or `min` of a wave. Compilers turn `x < n && y < n` into `max(x, y) < n`, whose
//! slack is not linear in the workgroup's id, while those of the operands are.

use super::registers::{Lanes, each_lane};
use crate::kernel::compiled::isa::{Alu, Span, Taint};

pub(super) struct Extreme {
    result: Span,
    values: Lanes,
    pub operands: Vec<Lanes>,
}

impl Extreme {
    pub fn of(alu: &Alu, sources: [&Lanes; 3], values: &Lanes) -> Option<Self> {
        let Taint::Extreme(count) = alu.operation.taint else {
            return None;
        };
        Some(Self {
            result: alu.result?,
            values: *values,
            operands: sources[..count].iter().map(|&&lanes| lanes).collect(),
        })
    }

    /// Which side of a comparison it is, if it is one.
    pub fn side(&self, alu: &Alu, sides: [&Lanes; 2], lanes: u64) -> Option<usize> {
        (0..2).find(|&side| {
            alu.sources[side].span() == Some(self.result)
                && each_lane(lanes).all(|lane| sides[side][lane] as u32 == self.values[lane] as u32)
        })
    }
}
