//! The number formats and the numerical helpers that are peculiar to these chips.
//!
//! Blind spots: everything rounds to nearest and keeps subnormals, whatever the mode register says.
//! Reciprocals, roots, exponentials, logarithms and sines are correctly rounded, where the hardware's
//! are within one unit.

mod narrow;
mod real;

pub use narrow::{BF8, FP8, Half, from_bf16, half_towards_zero, to_bf16};
pub use real::{Real, cube, two_over_pi};
