//! Compiled kernels: AMDGPU assembly and code objects, executed far enough to give wave streams.
//!
//! A file is read into lines and metadata (`read`). One kernel's lines are decoded (`isa`) and
//! prepared (`code`), bound to a launch and arguments (`call`, `invocation`, `program`), and then
//! run a wave at a time (`wave`). What depends on data is read from the user's files (`contents`), or
//! else assumed, and said (`assume`). The `emulator` runs the same code on real memory, such as the
//! `allocation`s of a program that has `loaded` it.

mod access;
mod allocation;
mod arguments;
mod assume;
mod call;
mod code;
mod contents;
mod emulator;
mod file;
mod invocation;
mod isa;
mod layout;
mod loaded;
mod outline;
mod place;
mod program;
mod read;
mod signature;
mod start;
#[cfg(test)]
mod tests;
mod typed;
mod wave;

pub(crate) use allocation::{Allocation, Contents, Mapping, Snapshot};
pub(crate) use arguments::{PARAMETER_BYTES, Placement, Slot, Use, pointers};
pub use call::Call;
pub(crate) use contents::MAX_ARRAY_BYTES;
pub use emulator::Emulation;
pub(crate) use emulator::{Executable, KERNELS_HEAP, Machine, Output, Services, around};
pub use file::Compiled;
pub(crate) use invocation::Invocation;
pub(crate) use loaded::{Function, Geometry, HEAP, Loaded};
pub(crate) use outline::Outline;
pub(crate) use program::Bound;
pub(crate) use read::{extent, is_compiled, is_source};
pub use typed::{Argument, Dim3};
