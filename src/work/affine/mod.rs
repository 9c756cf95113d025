//! Polyhedral folding (Gruber and others, 2019), from probes in place of a trace: how a box of
//! workgroups and loop iterations is divided until what a kernel computes there is affine.
//!
//! A quantity is followed along an axis for as long as it lies on a [`Line`]. Where it breaks off, the
//! [`Tile`] is folded if that repeats, which finds `/`, `%`, XOR and swizzles, and is otherwise cut,
//! which finds guards and clamps. The slacks of guards are folded first, which gives the strata of the
//! grid and the pieces of a loop. The addresses are then folded within those.

mod line;
mod tile;

pub(crate) use line::{Line, Relation, bisect, run};
pub(crate) use tile::{Axis, Point, Tile};
