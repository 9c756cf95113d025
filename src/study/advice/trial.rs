//! A change that is tried on a kernel.

use crate::Result;
use crate::work::{Demand, SiteSource};
use serde::Serialize;

/// A smaller gain than this is within the model's held-out error.
pub(super) const NOISE: f64 = 1.1;

/// A kind of advice, named after what it cures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Remedy {
    /// Neighbouring lanes do not take neighbouring addresses.
    Uncoalesced,
    /// Rows start off a cache line, or wide LDS accesses off a multiple of their width.
    Misaligned,
    /// Lanes meet in the LDS's banks.
    BankConflicts,
    /// Registers go to scratch memory.
    Spills,
    /// Registers or LDS keep waves out.
    Occupancy,
    /// A wave waits for each load before it issues the next.
    LoadsInFlight,
    /// The last round of workgroups leaves much of the device idle.
    Tail,
    /// Many atomics go to few words.
    Atomics,
    /// Workgroups that share lines run on different XCDs, and so do not share an L2.
    Dies,
    /// A floating-point addition is a compare-and-swap loop, where the target has an instruction for it.
    FloatAtomics,
    /// Workgroups are so narrow that a wave spans several rows.
    WorkgroupShape,
    /// An operator's size lies just past a tile, a round of workgroups or an alignment.
    Shape,
}

/// A change, and the work of the kernel after it.
pub(super) struct Trial<'a> {
    pub kind: Remedy,
    pub source: Option<SiteSource>,
    pub text: String,
    pub demand: Box<dyn Fn() -> Result<Demand> + Sync + 'a>,
}
