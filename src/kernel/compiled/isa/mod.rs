//! The gfx908, gfx90a and gfx942 instruction sets.
//!
//! A line of assembly becomes an [`Issue`], which is what the engines see of it, and a few
//! [`Step`]s, which are what it does to the registers. A result that is not worth computing, such
//! as a half-precision sum or a lane shuffle, is marked unknown rather than left stale.

mod access;
mod arithmetic;
mod class;
mod decode;
mod operand;
mod statement;
mod step;
mod vector;

pub(super) use arithmetic::{Flag, Guess, Operation, Taint};
pub(super) use decode::decode;
pub(super) use operand::integer;
pub(super) use statement::Context;
pub(super) use step::*;
