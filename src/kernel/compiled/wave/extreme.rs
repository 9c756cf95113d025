//! The latest `max` or `min` of a wave. Compilers turn `x < n && y < n` into `max(x, y) < n`, whose
//! slack is not linear in the workgroup's id, while those of the operands are.

use crate::kernel::compiled::isa::{Alu, Lanes, Registers, Span, Taint};

pub(super) struct Extreme {
    result: Span,
    values: Lanes,
    pub operands: Vec<Lanes>,
}

impl Extreme {
    /// From the registers as they are before the operation.
    pub fn of(alu: &Alu, registers: &Registers) -> Option<Self> {
        let result = alu
            .result
            .filter(|_| matches!(alu.operation.taint, Taint::Extreme))?;
        let sources = alu.sources[..alu.operation.sources.len()].iter();
        let operands =
            sources.map(|source| std::array::from_fn(|lane| registers.at(source, lane) as u32));
        Some(Self {
            result,
            values: *registers.vector(result.first),
            operands: operands.collect(),
        })
    }

    /// From those after it.
    pub fn with_result(self, registers: &Registers) -> Self {
        let values = *registers.vector(self.result.first);
        Self { values, ..self }
    }

    /// Which side of a comparison it is, if it is one.
    pub fn side(&self, alu: &Alu, registers: &Registers) -> Option<usize> {
        let side = (0..2).find(|&side| alu.sources[side].span() == Some(self.result));
        side.filter(|_| *registers.vector(self.result.first) == self.values)
    }
}
