//! What is assumed where a kernel depends on data, and the record of where that happened.

use self::{Addresses::*, Branches::*};
use super::code::Code;
use super::signature::split;
use crate::error::suggest;
use crate::kernel::expr::{evaluate, excerpt};
use crate::{Error, Result};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

const KEYS: [&str; 5] = ["addresses", "span", "branches", "trips", "budget"];
const ADDRESSES: [(&str, Addresses); 3] = [
    ("random", Random),
    ("contiguous", Contiguous),
    ("same", Same),
];
const BRANCHES: [(&str, Branches); 3] = [("likely", Likely), ("enter", Enter), ("skip", Skip)];
/// The most line numbers in one message.
const LINES_SHOWN: usize = 6;

/// Where a lane's access goes when its address depends on its own data.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Addresses {
    Random,
    Contiguous,
    Same,
}

/// Whether code runs that is guarded by a condition on data.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Branches {
    /// Unknown values are not equal. Code under any other condition runs.
    Likely,
    Enter,
    Skip,
}

#[derive(Debug, Clone)]
pub struct Assumptions {
    pub addresses: Addresses,
    /// The bytes that such addresses fall in; by default an element for each work-item.
    pub span: Option<u64>,
    pub branches: Branches,
    /// The iterations of a loop whose end depends on data.
    pub trips: u64,
    /// The instructions that a wave may execute in search of the end of a loop.
    pub budget: u64,
    /// The dwords that the load on a line returns.
    pub loads: Vec<(u64, Vec<u32>)>,
    /// Without their lines, the notes on the many kernels of a trace read alike and are told once.
    pub names_lines: bool,
}

fn choose<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(name, _)| *name == word);
    let hint = || suggest(word, choices.iter().map(|(name, _)| *name));
    found
        .map(|&(_, choice)| choice)
        .ok_or_else(|| Error::invalid(hint()))
}

/// The value of an expression that must be within a range.
pub fn number(text: &str, names: &[(String, i64)], range: RangeInclusive<i64>) -> Result<i64> {
    match evaluate(text, names)? {
        value if range.contains(&value) => Ok(value),
        value => Err(Error::invalid(format!(
            "{value} is not from {} to {}",
            range.start(),
            range.end()
        ))),
    }
}

impl Assumptions {
    pub fn new(settings: &[(String, String)], names: &[(String, i64)]) -> Result<Self> {
        let mut assumptions = Self {
            addresses: Random,
            span: None,
            branches: Likely,
            trips: 8,
            budget: 5_000_000,
            loads: Vec::new(),
            names_lines: true,
        };
        for (key, value) in settings {
            let outcome = assumptions.set(key.trim(), value.trim(), names);
            outcome.map_err(|cause| {
                let (key, value) = (excerpt(key), excerpt(value));
                Error::invalid(format!("--assume {key}={value}: {cause}"))
            })?;
        }
        Ok(assumptions)
    }

    fn set(&mut self, key: &str, value: &str, names: &[(String, i64)]) -> Result<()> {
        let count = || number(value, names, 1..=1 << 40).map(|count| count as u64);
        match key {
            "addresses" => self.addresses = choose(value, &ADDRESSES)?,
            "branches" => self.branches = choose(value, &BRANCHES)?,
            "span" => self.span = Some(count()?),
            "trips" => self.trips = count()?,
            "budget" => self.budget = count()?,
            _ => {
                let line = key.parse().map_err(|_| {
                    let hint = suggest(key, KEYS);
                    Error::invalid(format!("{hint}, or give the line of a load"))
                })?;
                let dword =
                    |text| Ok(number(text, names, i32::MIN.into()..=u32::MAX.into())? as u32);
                let dwords: Result<_> = split(value).map(dword).collect();
                self.loads.push((line, dwords?));
            }
        }
        Ok(())
    }

    fn sentence(&self, note: Note, place: &str) -> String {
        match note {
            Note::Address => {
                let span = match self.span {
                    Some(span) => format!("{span} bytes"),
                    None => "an element for each work-item".into(),
                };
                let pattern = match self.addresses {
                    Random => format!("random over {span}"),
                    Contiguous => format!("contiguous over {span}"),
                    Same => "the same in all lanes".into(),
                };
                format!(
                    "addresses depend on loaded data{place}: assumed {pattern} \
                     (--assume addresses=random|contiguous|same, --assume span=BYTES)"
                )
            }
            Note::Branch => {
                let rule = match self.branches {
                    Likely => {
                        "that unknown values differ, and that code under any other condition runs"
                    }
                    Enter => "that the guarded code runs",
                    Skip => "that the guarded code is skipped",
                };
                format!(
                    "a branch depends on loaded data{place}: assumed {rule} (--assume branches=likely|enter|skip)"
                )
            }
            Note::Trips => format!(
                "the end of a loop depends on loaded data{place}: assumed at most {} iterations (--assume trips=N)",
                self.trips
            ),
            Note::Retry => format!(
                "a loop retries an atomic{place}: assumed to fail only where another lane has just \
                 changed the same word"
            ),
            Note::PastLds => format!(
                "an LDS address{place} lies beyond the workgroup's LDS, where a load gives 0 and a \
                 store is lost: check the index, and the size given with --lds BYTES"
            ),
            Note::Shared => format!(
                "an address or branch depends on the value loaded{place}, which addresses take as 0 \
                 (--assume LINE=VALUE)"
            ),
        }
    }
}

/// An assumption that an instruction rested on.
#[derive(Debug, Clone, Copy)]
pub enum Note {
    Address,
    Branch,
    Trips,
    Retry,
    Shared,
    PastLds,
}

/// A bit for each kind of note, for each instruction. Waves on any thread add to it.
#[derive(Debug)]
pub struct Notes(Vec<AtomicU8>);

impl Notes {
    pub fn new(code: &Code) -> Self {
        Self(code.instructions.iter().map(|_| AtomicU8::new(0)).collect())
    }

    fn has(&self, at: usize, note: Note) -> bool {
        self.0[at].load(Relaxed) >> note as u8 & 1 == 1
    }

    pub fn add(&self, at: usize, note: Note) {
        if !self.has(at, note) {
            self.0[at].fetch_or(1 << note as u8, Relaxed);
        }
    }

    pub fn sentences(&self, code: &Code, assumptions: &Assumptions) -> Vec<String> {
        use Note::*;
        let sentence = |note| {
            let places = (0..self.0.len()).filter(|&at| self.has(at, note));
            let lines: BTreeSet<u64> = places.map(|at| code.line(at).number).collect();
            let shown: Vec<String> = lines.iter().take(LINES_SHOWN).map(u64::to_string).collect();
            let shown = shown.join(", ");
            let lines = match lines.len() {
                0 => return None,
                1 => format!("line {shown}"),
                2..=LINES_SHOWN => format!("lines {shown}"),
                count => format!("lines {shown} and {} more", count - LINES_SHOWN),
            };
            let is_named = assumptions.names_lines || matches!(note, Shared);
            let place = is_named.then(|| format!(" at {lines}"));
            Some(assumptions.sentence(note, &place.unwrap_or_default()))
        };
        let notes = [Address, Branch, Trips, Retry, Shared, PastLds];
        notes.into_iter().filter_map(sentence).collect()
    }
}
