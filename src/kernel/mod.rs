//! Kernel descriptions and compiled kernels, each a source of wave streams.

pub(crate) mod compiled;
mod description;
pub(crate) mod expr;

pub use compiled::{Argument, Call, Compiled, Dim3, Emulation};
pub use description::{Description, Parameter};
