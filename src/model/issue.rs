//! Instruction issue: how long each class holds its unit.
//!
//! A compute unit serves its SIMDs in rotation, so a wave issues at most once in
//! `issue.simple_cycles`. Inactive lanes do not shorten an instruction. A matrix instruction runs
//! on a unit of its own and keeps the vector ALU only for `matrix.hold_cycles`, unless it shares
//! the ALU's multipliers. Of the other vector work, `matrix.overlap` hides behind it.
//!
//! Blind spots: register bank conflicts, instruction fetch and wait states between instructions.

use super::queueing::overlap;
use crate::device::Device;
use crate::units::Cycles;
use crate::work::{Arch, Class, Instructions, MatrixInput};
use crate::{Error, Result};

/// How well a wave issues other instructions while its own matrix ones run; see [`overlap`].
const OWN_MATRIX_EXPONENT: f64 = 4.0;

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

/// Clocks of the vector instructions other than matrix ones, summed over SIMDs.
pub(crate) fn vector_cycles(issued: &Instructions, device: &Device) -> Cycles {
    let classes = Class::ALL.into_iter().filter(|class| class.is_vector());
    classes
        .map(|class| issue_cycles(class, device) * issued.of(class))
        .sum()
}

/// Clocks of the matrix instructions on the inputs that `wanted` accepts, summed over SIMDs.
pub(crate) fn matrix_cycles(
    issued: &Instructions,
    device: &Device,
    wanted: impl Fn(MatrixInput) -> bool,
) -> Result<Cycles> {
    let inputs = MatrixInput::ALL.into_iter().zip(issued.matrix_operations);
    let used = inputs.filter(|&(input, operations)| operations > 0.0 && wanted(input));
    used.map(|(input, operations)| Ok(Cycles(operations / matrix_rate(input, device)?)))
        .sum()
}

/// Clocks for which the vector ALUs and the matrix units are held, summed over SIMDs.
pub(super) fn simd_cycles(issued: &Instructions, device: &Device) -> Result<(Cycles, Cycles)> {
    if device.arch() == Arch::Sm13 {
        // One port issues everything, and again for each bank conflict.
        let replays = device.lds.bank_busy * issued.lds_conflicts;
        let others = issued.total() - issued.vector() - issued.waits;
        let port = vector_cycles(issued, device) + device.issue.simple * others + replays;
        return Ok((port, Cycles(0.0)));
    }
    let vector = vector_cycles(issued, device);
    let matrix = matrix_cycles(issued, device, |_| true)?;
    let blocking = matrix_cycles(issued, device, |input| matrix_blocks_vector(input, device))?;
    let held = (device.matrix.hold * issued.matrix).max(blocking);
    // Vector work that fails to overlap keeps a waiting matrix instruction from its unit.
    let in_the_way = (vector * (1.0 - device.matrix.overlap)).min(matrix - blocking);
    Ok((vector + held, matrix + in_the_way))
}

/// Clocks for which the scalar units are held, summed over compute units.
pub(super) fn scalar_cycles(issued: &Instructions) -> Cycles {
    Cycles(issued.of(Class::Scalar) + issued.of(Class::ScalarLoad))
}

/// Clocks that waves take to issue if nothing is in their way, summed over waves.
pub(super) fn own_cycles(issued: &Instructions, device: &Device) -> Result<Cycles> {
    let classes = Class::ALL.map(|class| issue_cycles(class, device) * issued.of(class));
    let others = issued.matrix + issued.memory() + issued.lds + issued.waits;
    let issuing = classes.into_iter().sum::<Cycles>() + device.issue.simple * others;
    let matrix = matrix_cycles(issued, device, |_| true)?;
    Ok(overlap(OWN_MATRIX_EXPONENT, [issuing, matrix]))
}
