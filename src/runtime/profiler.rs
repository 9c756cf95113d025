//! What the runtime tells of a program's work.

use super::memory::Memory;
use crate::kernel::compiled::{Function, Geometry};
use crate::units::{Bytes, Nanoseconds};
use crate::{LaunchKind, Result};
use serde::Serialize;
use std::time::Duration;

/// A launch that is about to run.
pub(crate) struct Launched<'a> {
    pub function: &'a Function,
    pub geometry: Geometry,
    /// The bytes that the program passes.
    pub arguments: &'a [u8],
    pub memory: &'a Memory,
    pub kind: LaunchKind,
    /// In the order in which the program has made them; 0 is the default stream.
    pub stream: u32,
}

pub(crate) struct Timed {
    pub time: Nanoseconds,
    /// The addresses of the allocations that it is seen to write.
    pub written: Vec<u64>,
}

/// What a copy moves bytes between.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Direction {
    /// Over the link, to the card.
    HostToDevice,
    /// Over the link, from the card.
    DeviceToHost,
    /// Within the card's memory.
    DeviceToDevice,
    /// A fill of the card's memory, as by `hipMemset`.
    Fill,
}

/// Is told of one process's work, in order.
pub(crate) trait Profiler: Send {
    fn launch(&mut self, launch: &Launched<'_>) -> Result<Timed>;

    /// Gives the time that it takes.
    fn copy(&mut self, direction: Direction, bytes: Bytes) -> Nanoseconds;

    /// Something that the user should know, which may come many times.
    fn warn(&mut self, sentence: String);
}

/// How far a program has come.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Progress {
    /// Since it started.
    pub elapsed: Duration,
    /// Those that it has made so far.
    pub launches: u64,
    /// The kernel that is running, if one is, and the share of its workgroups that have ended.
    pub kernel: Option<(String, f64)>,
}
