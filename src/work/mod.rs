//! What a kernel asks of a GPU, whichever input it came from.
//!
//! A [`Program`] gives the [`Launch`] and what each wave executes. The simulator reads those
//! streams; the analytic engine first sums them up in a `Demand`.

mod activity;
mod addresses;
pub(crate) mod affine;
mod arch;
mod caveat;
mod demand;
mod extents;
mod instruction;
mod launch;
mod library;
pub(crate) mod sampler;
mod slack;
mod stall;
mod strata;
mod stream;

pub(crate) use activity::*;
pub(crate) use addresses::{LANES, LaneAddresses};
pub use arch::Arch;
pub(crate) use caveat::Caveat;
pub use demand::ReuseMethod;
pub(crate) use demand::*;
pub(crate) use extents::Extents;
pub(crate) use instruction::{Class, MatrixInput};
pub(crate) use launch::{ADDRESSABLE_SGPRS, ADDRESSABLE_VGPRS, Launch, MAX_WORK_ITEMS};
pub use launch::{LaunchKind, Resources};
pub(crate) use library::{Family, LibraryCall};
pub(crate) use slack::{Role, Slack};
pub use stall::{Stall, Stalls};
pub(crate) use stall::{WaveState, WaveTime};
pub(crate) use strata::{ACCESS_LENGTH, Strata, Stratum};
pub(crate) use stream::*;
