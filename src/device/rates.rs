//! The rates that follow from a device's parameters.

use super::Device;
use crate::units::{Bytes, Cycles, GigabytesPerSecond};
use crate::work::{Class, Instructions, MatrixInput};
use crate::{Error, Result};

impl super::parameters::Library {
    pub fn stream_cost(&self) -> f64 {
        match self.stream_ratio {
            0.0 => 1.0,
            ratio => ratio,
        }
    }
}

impl Device {
    /// Peak L2 read bandwidth, which follows from the channels and the clock.
    pub fn l2_bandwidth(&self) -> GigabytesPerSecond {
        Bytes(self.l2.bandwidth * f64::from(self.l2.channels)) / Cycles(1.0).at(self.chip.clock)
    }

    pub(crate) fn shares_host_memory(&self) -> bool {
        self.host.shares_memory == 1
    }

    pub(crate) fn has_llc(&self) -> bool {
        self.llc.size.0 > 0.0
    }

    /// Clocks from one instruction of a class to the next of the same wave. A vector instruction
    /// holds its SIMD for as long; a scalar one holds the compute unit's scalar unit for one clock.
    pub(crate) fn issue_cycles(&self, class: Class) -> Cycles {
        self.cycles_by_class()[class as usize]
    }

    /// The same for every class. Those that are not named here are simple.
    #[inline(always)]
    pub(crate) fn cycles_by_class(&self) -> [Cycles; Class::ALL.len()] {
        use Class::*;
        let issue = &self.issue;
        let mut all = [issue.simple; Class::ALL.len()];
        let mut set = |classes: &[Class], cycles| {
            classes
                .iter()
                .for_each(|&class| all[class as usize] = cycles)
        };
        let packed = match issue.packed_f32.0 {
            0.0 => issue.simple * 2.0,
            _ => issue.packed_f32,
        };
        set(&[PackedAddF32, PackedMulF32, PackedFmaF32], packed);
        set(&[AddF64, MulF64, FmaF64, OtherF64], issue.f64);
        set(&[TransF16, TransF32], issue.transcendental);
        set(&[TransF64], issue.transcendental_f64);
        set(&[MulInt32], issue.mul_int32);
        set(&[Int64], issue.int64);
        set(&[Branch], issue.branch);
        all
    }

    /// Those clocks, summed over the instructions of the first so many classes.
    #[inline(always)]
    pub(crate) fn cycles_of(&self, issued: &Instructions, classes: usize) -> Cycles {
        let cycles = self.cycles_by_class();
        Cycles(issued.sum(classes, |class| cycles[class].0))
    }

    /// For how long an instruction of each class holds its SIMD, if this share of the simplest find a partner.
    #[inline(always)]
    pub(crate) fn held_by_class(&self, pairing: f64) -> [Cycles; Class::ALL.len()] {
        let mut all = self.cycles_by_class();
        if self.issue.paired.0 > 0.0 {
            for class in Class::ALL.into_iter().filter(|class| class.is_pairable()) {
                let saved = (1.0 - self.issue.paired / self.issue.simple).max(0.0);
                all[class as usize] = all[class as usize] * (1.0 - saved * pairing);
            }
        }
        all
    }

    #[inline(always)]
    pub(super) fn matrix_rate_or_zero(&self, input: MatrixInput) -> f64 {
        use MatrixInput::*;
        let (matrix, traits) = (&self.matrix, self.arch.traits());
        // The keys give the fastest form, and the older shapes keep their clocks beside deeper ones.
        let older = if traits.has_deep_shapes { 0.5 } else { 1.0 };
        match input {
            F64 => matrix.f64,
            F32 => matrix.f32,
            Xf32 => matrix.xf32,
            F16 => matrix.f16 * older,
            OlderBf16 if traits.halves_older_bf16 => matrix.bf16 / 2.0,
            Bf16 | OlderBf16 => matrix.bf16 * older,
            I8 => matrix.i8 * older,
            F8 => matrix.f8 * older,
            F6F4 => matrix.f6f4,
            DeepF16 => matrix.f16,
            DeepBf16 => matrix.bf16,
            DeepI8 => matrix.i8,
            DeepF8 => matrix.f8,
            BlocksF64 => matrix.f64 / traits.blocks_slowdown[0],
            BlocksF16 => matrix.f16 * older / traits.blocks_slowdown[1],
            BlocksBf16 => matrix.bf16 * older / traits.blocks_slowdown[1],
            BlocksI8 => matrix.i8 * older / traits.blocks_slowdown[2],
        }
    }

    /// Matrix operations that one SIMD does in a clock, if it has an instruction for this input.
    pub(crate) fn matrix_rate(&self, input: MatrixInput) -> Result<f64> {
        let rate = self.matrix_rate_or_zero(input);
        if rate == 0.0 {
            let input = format!("{:?}", input.element()).to_lowercase();
            let cause = format!("{} has no {input} matrix instructions", self.name);
            return Err(Error::CannotLaunch(cause));
        }
        Ok(rate)
    }
}
