//! Kernel descriptions, compiled kernels and library operators, each a source of work.

pub(crate) mod compiled;
mod description;
pub(crate) mod expr;
pub(crate) mod operator;

pub use compiled::{Argument, Call, Compiled, Dim3, Emulation};
pub use description::{Description, Parameter};
