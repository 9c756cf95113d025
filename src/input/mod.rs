//! Whatever the user names, opened as a [`Workload`]: a list of [`Job`]s, each one launch on one
//! device.

mod analyses;
mod case;
mod compiled;
mod job;
mod kernel;
mod launches;
mod measurements;
mod mix;
mod open;
mod options;
mod recorded;
pub(crate) mod releasing;
mod shapes;
mod source;
mod warnings;
mod workload;

pub(crate) use analyses::Analyses;
pub use case::BUNDLED_CASES;
pub(crate) use case::Case;
pub use job::{Basis, Job};
pub(crate) use job::{LOOK_BACK, by_launch, by_member};
pub use kernel::Kernel;
pub(crate) use launches::{LAUNCH_FILE, MAX_LAUNCH_FILE_BYTES, MAX_LAUNCHES};
pub(crate) use open::toml_text;
pub(crate) use options::Keeps;
pub use options::Options;
pub(crate) use shapes::share_of;
pub(crate) use warnings::Warnings;
pub use workload::{Provenance, Workload};
