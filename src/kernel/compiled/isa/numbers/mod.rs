//! The number formats and the numerical helpers that are peculiar to these chips.
//!
//! Blind spots: everything rounds to nearest and keeps subnormals, whatever the mode register says.
//! Reciprocals, roots, exponentials, logarithms and sines are correctly rounded, where the hardware's
//! are within one unit.

mod mini;
mod narrow;
mod real;

pub use mini::{BF8, E2M1, E2M3, E3M2, E4M3, E5M2, FP8, Minifloat, power_of_two};
pub use narrow::{Bf16, Half, from_bf16, half_towards_zero, to_bf16};
pub use real::{Real, cube, two_over_pi};
