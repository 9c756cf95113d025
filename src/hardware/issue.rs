//! Instruction issue: how long each class holds its unit.
//!
//! A compute unit serves its SIMDs in rotation, so a wave issues at most once in
//! `issue.simple_cycles`. Inactive lanes do not shorten an instruction. A matrix instruction runs
//! on a unit of its own and keeps the vector ALU only for `matrix.hold_cycles`, unless it shares
//! the ALU's multipliers.
//!
//! Blind spots: register bank conflicts, instruction fetch and wait states between instructions.

use crate::Result;
use crate::device::Device;
use crate::units::Cycles;
use crate::work::{Class, Instructions, MatrixInput};

/// Whether matrix instructions on this input keep the vector ALU for their whole length.
pub(crate) fn matrix_blocks_vector(input: MatrixInput, device: &Device) -> bool {
    input.element() == MatrixInput::F64
        || (input == MatrixInput::F32 && device.arch().traits().f32_matrix_blocks_vector)
}

/// Clocks of the vector instructions other than matrix ones, summed over SIMDs.
pub(crate) fn vector_cycles(issued: &Instructions, device: &Device) -> Cycles {
    let classes = Class::ALL.into_iter().filter(|class| class.is_vector());
    classes
        .map(|class| device.issue_cycles(class) * issued.of(class))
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
    used.map(|(input, operations)| Ok(Cycles(operations / device.matrix_rate(input)?)))
        .sum()
}

/// Clocks for which the scalar units are held, summed over compute units.
pub(crate) fn scalar_cycles(issued: &Instructions) -> Cycles {
    Cycles(issued.of(Class::Scalar) + issued.of(Class::ScalarLoad))
}
