//! Instruction issue: how long each class holds its unit.
//!
//! A compute unit serves its SIMDs in rotation, so a wave issues at most once in
//! `issue.simple_cycles`. Inactive lanes do not shorten an instruction. A matrix instruction runs
//! on a unit of its own and keeps the vector ALU only for `matrix.hold_cycles`, unless it shares
//! the ALU's multipliers.
//!
//! Blind spots: register bank conflicts, instruction fetch and wait states between instructions.

use crate::device::Device;
use crate::units::Cycles;
use crate::work::{Arch, Class, MatrixInput};
use crate::{Error, Result};

/// Clocks from one instruction of a class to the next of the same wave. A vector instruction holds
/// its SIMD for as long; a scalar one holds the compute unit's scalar unit for one clock.
pub(crate) fn issue_cycles(class: Class, device: &Device) -> Cycles {
    use Class::*;
    let issue = &device.issue;
    match class {
        AddF16 | MulF16 | FmaF16 | AddF32 | MulF32 | FmaF32 | Int32 | Convert | Move | Scalar
        | ScalarLoad | Nop => issue.simple,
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

/// Matrix operations that one SIMD does in a clock.
///
/// # Errors
/// If the device has no matrix instruction for this input.
pub(crate) fn matrix_rate(input: MatrixInput, device: &Device) -> Result<f64> {
    let matrix = &device.matrix;
    let rate = match (input, device.arch()) {
        (MatrixInput::F64, _) => matrix.f64,
        (MatrixInput::F32, _) => matrix.f32,
        (MatrixInput::Xf32, _) => matrix.xf32,
        (MatrixInput::F16, _) => matrix.f16,
        (MatrixInput::OlderBf16, Arch::Gfx90a) => matrix.bf16 / 2.0,
        (MatrixInput::Bf16 | MatrixInput::OlderBf16, _) => matrix.bf16,
        (MatrixInput::I8, _) => matrix.i8,
        (MatrixInput::F8, _) => matrix.f8,
    };
    if rate == 0.0 {
        let (name, input) = (device.name(), format!("{input:?}").to_lowercase());
        return Err(Error::CannotLaunch(format!(
            "{name} has no {input} matrix instructions"
        )));
    }
    Ok(rate)
}

/// Whether matrix instructions on this input keep the vector ALU for their whole length.
pub(crate) fn matrix_blocks_vector(input: MatrixInput, device: &Device) -> bool {
    input == MatrixInput::F64 || (input == MatrixInput::F32 && device.arch() == Arch::Gfx942)
}
