//! Instruction issue: how long each class holds its unit.
//!
//! A compute unit serves its SIMDs in rotation, so a wave issues at most once in
//! `issue.simple_cycles`. Inactive lanes do not shorten an instruction. A matrix instruction runs
//! on a unit of its own and keeps the vector ALU only for `matrix.hold_cycles`, unless it shares
//! the ALU's multipliers. On the MI300 a full SIMD runs the simplest instructions of two waves side by side.
//!
//! Blind spots: register bank conflicts, instruction fetch and wait states between instructions.

use crate::Result;
use crate::device::Device;
use crate::units::Cycles;
use crate::work::{Class, Instructions, MatrixInput};

const UNPAIRED_WAVES: f64 = 4.0;

/// Whether matrix instructions on this input keep the vector ALU for their whole length.
pub(crate) fn matrix_blocks_vector(input: MatrixInput, device: &Device) -> bool {
    input.element() == MatrixInput::F64
        || (input == MatrixInput::F32 && device.arch().traits().f32_matrix_blocks_vector)
}

/// How far the waves of a compute unit pair their instructions. In the recordings four waves on a SIMD
/// never do, and eight do.
pub(crate) fn pairing(waves: f64, device: &Device) -> f64 {
    (waves / f64::from(device.cu.simds) / UNPAIRED_WAVES - 1.0).clamp(0.0, 1.0)
}

/// Clocks of the vector instructions other than matrix ones, summed over SIMDs.
pub(crate) fn vector_cycles(issued: &Instructions, pairing: f64, device: &Device) -> Cycles {
    let held = device.held_by_class(pairing);
    Cycles(issued.sum(Class::VECTOR, |class| held[class].0))
}

/// Clocks of the matrix instructions on the inputs that `wanted` accepts, summed over SIMDs.
#[inline]
pub(crate) fn matrix_cycles(
    issued: &Instructions,
    device: &Device,
    wanted: impl Fn(MatrixInput) -> bool,
) -> Result<Cycles> {
    let (counts, mut cycles) = (&issued.matrix_operations, Cycles(0.0));
    if counts
        .iter()
        .fold(false, |any, &operations| any | (operations > 0.0))
    {
        for (&input, &operations) in MatrixInput::ALL.iter().zip(counts) {
            if operations > 0.0 && wanted(input) {
                cycles += Cycles(operations / device.matrix_rate(input)?);
            }
        }
    }
    Ok(cycles)
}

/// Clocks for which fences hold up the L2 of each of so many XCDs.
pub(crate) fn release_cycles(issued: &Instructions, xcds: f64, device: &Device) -> Cycles {
    (device.l2.release * (issued.of(Class::Release) / xcds)).at(device.chip.clock)
}

/// Clocks for which the scalar units are held, summed over compute units.
pub(crate) fn scalar_cycles(issued: &Instructions) -> Cycles {
    Cycles(issued.of(Class::Scalar) + issued.of(Class::ScalarLoad))
}
