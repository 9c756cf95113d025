//! The [oracle](super::oracle)'s answer.

use crate::units::Bytes;

/// What each level of the caches does in one launch.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct CacheCounts {
    /// The L1 lines that vector memory instructions touch, each once for an instruction.
    pub line_accesses: u64,
    /// Those that a load finds in the L1.
    pub l1_hits: u64,
    /// Those that a load requests from the L2.
    pub l1_read_requests: u64,
    /// Requests of up to 64 bytes that stores and atomics send to the L2.
    pub l1_write_requests: u64,
    /// Requests as the L2 sees them: one instruction's reads of one line count once.
    pub l2_requests: u64,
    /// Those whose line is not there.
    pub l2_misses: u64,
    /// What the L2s fetch.
    pub fetched: Bytes,
    /// What they write back, the flush at the end included.
    pub written: Bytes,
    /// What is read from memory, past any last-level cache.
    pub memory_read: Bytes,
    /// What is written to memory. A last-level cache lies on memory's side, and is not flushed.
    pub memory_written: Bytes,
}
