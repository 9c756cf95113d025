//! What the surveys and rehearsals of a launch have found, which its streams then share.

use super::Unknown;
use super::shadow::Word;
use crate::kernel::compiled::assume::Branches;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, Mutex, OnceLock};

/// The outcomes of the comparisons that must not be guessed, by their places.
pub(super) type Outcomes = FxHashMap<usize, bool>;
/// For each counter's address, what each wave of a workgroup draws in a round.
pub type Shares = FxHashMap<u64, Vec<u64>>;

#[derive(Default)]
pub struct Findings {
    pub(super) avoided: OnceLock<Outcomes>,
    pub(super) shares: OnceLock<Shares>,
}

/// What a surveyed wave is told, and what it finds.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) outcomes: Outcomes,
    /// How it guesses otherwise.
    pub(super) branches: Option<Branches>,
    /// The places of the diagnostics that no guess avoids.
    pub(super) passed: Vec<usize>,
    /// Those of the guesses that steer, the latest last.
    pub(super) guesses: Vec<usize>,
    /// The first other diagnostic that the wave has met.
    pub(super) met: Option<usize>,
    /// Its first draw from each counter.
    pub(super) draws: FxHashMap<u64, u64>,
}

/// A load by its wave, its place and the iterations of the loops around it.
pub(super) type Load = (u64, usize, u64);

#[derive(Default)]
pub(super) struct Rehearsal {
    /// By dword. One that nothing has written is unknown.
    pub(super) lds: Vec<Option<(u32, Unknown)>>,
    pub(super) loads: FxHashMap<Load, Vec<Word>>,
    /// The places of the loads that have returned something known or shared, and of all that were made.
    pub(super) telling: FxHashSet<usize>,
    pub(super) made: FxHashSet<usize>,
    /// The arrays that the others' data has come from.
    pub(super) arrays: u16,
    pub(super) effort: u64,
}

#[derive(Default)]
pub struct Rehearsals {
    /// Those of the first workgroup and of one in the middle.
    pub(super) probes: OnceLock<[Arc<Rehearsal>; 2]>,
    /// By workgroup, with the number of their loads.
    pub(super) others: Mutex<(FxHashMap<u64, Arc<Rehearsal>>, usize)>,
}
