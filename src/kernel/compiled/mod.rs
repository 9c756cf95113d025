//! Compiled kernels: AMDGPU assembly and code objects, executed far enough to give wave streams.
//!
//! A file is read into lines and metadata (`read`). One kernel's lines are decoded (`isa`) and
//! prepared (`code`), bound to a launch and arguments (`call`, `invocation`, `program`), and then
//! run a wave at a time (`wave`). What depends on data is assumed, and said (`assume`).

mod arguments;
mod assume;
mod call;
mod code;
mod file;
mod invocation;
mod isa;
mod layout;
mod program;
mod read;
mod signature;
#[cfg(test)]
mod tests;
mod typed;
mod wave;

pub use call::Call;
pub use file::Compiled;
pub(crate) use invocation::Invocation;
pub(crate) use program::Bound;
pub(crate) use read::is_compiled;
pub use typed::{Argument, Dim3};
