//! The rates that follow from a device's parameters.

use super::Device;
use crate::units::{Bytes, Cycles, GigabytesPerSecond};
use crate::work::{Class, MatrixInput};
use crate::{Error, Result};

impl Device {
    /// Peak L2 read bandwidth, which follows from the channels and the clock.
    pub fn l2_bandwidth(&self) -> GigabytesPerSecond {
        Bytes(self.l2.bandwidth * f64::from(self.l2.channels)) / Cycles(1.0).at(self.chip.clock)
    }

    pub(crate) fn has_llc(&self) -> bool {
        self.llc.size.0 > 0.0
    }

    /// Clocks from one instruction of a class to the next of the same wave. A vector instruction
    /// holds its SIMD for as long; a scalar one holds the compute unit's scalar unit for one clock.
    #[inline(always)]
    pub(crate) fn issue_cycles(&self, class: Class) -> Cycles {
        use Class::*;
        let issue = &self.issue;
        match class {
            AddF16 | MulF16 | FmaF16 | AddF32 | MulF32 | FmaF32 | Int32 | Convert | Move
            | Scalar | ScalarLoad | Nop => issue.simple,
            PackedAddF32 | PackedMulF32 | PackedFmaF32 if issue.packed_f32.0 == 0.0 => {
                issue.simple * 2.0
            }
            PackedAddF32 | PackedMulF32 | PackedFmaF32 => issue.packed_f32,
            AddF64 | MulF64 | FmaF64 => issue.f64,
            TransF16 | TransF32 => issue.transcendental,
            TransF64 => issue.transcendental_f64,
            MulInt32 => issue.mul_int32,
            Int64 => issue.int64,
            Branch => issue.branch,
        }
    }

    /// Matrix operations that one SIMD does in a clock, if it has an instruction for this input.
    pub(crate) fn matrix_rate(&self, input: MatrixInput) -> Result<f64> {
        use MatrixInput::*;
        let (matrix, traits) = (&self.matrix, self.arch.traits());
        let rate = match input {
            F64 => matrix.f64,
            F32 => matrix.f32,
            Xf32 => matrix.xf32,
            F16 => matrix.f16,
            OlderBf16 if traits.halves_older_bf16 => matrix.bf16 / 2.0,
            Bf16 | OlderBf16 => matrix.bf16,
            I8 => matrix.i8,
            F8 => matrix.f8,
            BlocksF64 => matrix.f64 / 2.0,
            BlocksF16 => matrix.f16 / traits.blocks_slowdown[0],
            BlocksBf16 => matrix.bf16 / traits.blocks_slowdown[0],
            BlocksI8 => matrix.i8 / traits.blocks_slowdown[1],
        };
        if rate == 0.0 {
            let input = format!("{:?}", input.element()).to_lowercase();
            let cause = format!("{} has no {input} matrix instructions", self.name);
            return Err(Error::CannotLaunch(cause));
        }
        Ok(rate)
    }
}
