//! One part of a sweep, for one task of a job array.

use crate::{Error, Result};
use std::ops::Range;
use std::str::FromStr;

/// The `I`th of `N` consecutive parts of a sweep, written `I/N`.
///
/// Parts are counted from 1, and part 0 is part `N`. So the tasks of a job array cover a sweep
/// exactly once, whether they are numbered from 0 or from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, derive_more::Display)]
#[display("{part}/{parts}")]
pub struct Shard {
    part: u32,
    parts: u32,
}

impl Shard {
    /// Part `part` of `parts`.
    ///
    /// # Errors
    /// If there is no such part.
    pub fn new(part: u32, parts: u32) -> Result<Self> {
        if parts == 0 || part > parts {
            return Err(Error::invalid(format!(
                "there is no part {part} of {parts}"
            )));
        }
        let part = if part == 0 { parts } else { part };
        Ok(Self { part, parts })
    }

    /// Its places among so many points.
    pub(super) fn of(self, points: usize) -> Range<usize> {
        let edge = |part| (points as u64 * u64::from(part)).div_ceil(self.parts.into()) as usize;
        edge(self.part - 1)..edge(self.part)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text.split_once('/');
        match numbers.map(|(part, parts)| (part.trim().parse(), parts.trim().parse())) {
            Some((Ok(part), Ok(parts))) => Self::new(part, parts),
            _ => Err(Error::invalid("write a shard as I/N, such as 3/8")),
        }
    }
}
