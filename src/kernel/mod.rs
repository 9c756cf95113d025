//! Kernel descriptions and compiled kernels, each a source of wave streams.

mod description;
pub(crate) mod expr;

pub use description::{Description, Parameter};
