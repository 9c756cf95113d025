//! The gfx908, gfx90a, gfx942 and gfx950 instruction sets.
//!
//! One `table` has a row for each instruction: its targets, operands and unit, and what it computes.
//! A line of assembly is decoded by its row into an [`Issue`], which is what the engines see of it, and
//! a few [`Step`]s, which are what it does. The interpreter and the emulator both `execute` those on the
//! same [`Registers`]. An instruction that has no row is an error.

mod decode;
mod execute;
mod numbers;
mod operand;
mod operation;
mod register;
mod statement;
mod step;
mod table;

pub(super) use decode::{decode, index_registers};
pub(super) use execute::{Registers, Segment, Target, Workspace, blend, each_lane};
pub(super) use operand::integer;
pub(super) use operation::{Flag, Guess, Lanes, Operation, Taint, Type};
pub(super) use register::*;
pub(super) use statement::Context;
pub(super) use step::*;
#[cfg(test)]
pub(super) use table::mnemonics;
