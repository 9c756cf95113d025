//! What is assumed where a kernel depends on data, and the record of where that happened.

use self::{Addresses::*, Branches::*};
use super::code::Code;
use super::place::Place;
use super::signature::split;
use crate::error::{excerpt, suggest};
use crate::kernel::expr::Names;
use crate::{Error, Result};
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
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

/// What the user has said of addresses that depend on data.
#[derive(Debug, Clone, Copy, Default)]
pub struct Stated {
    pub addresses: Option<Addresses>,
    /// The bytes that they fall in.
    pub span: Option<u64>,
}

/// The widest index whose own range limits its addresses.
pub const NARROW_BITS: u8 = 16;

#[derive(Debug, Clone)]
pub struct Assumptions {
    /// For all accesses, and for those on single lines.
    stated: Stated,
    pub by_line: BTreeMap<Place, Stated>,
    pub branches: Branches,
    /// The iterations of a loop whose end depends on data.
    pub trips: u64,
    /// The instructions that a wave may execute in search of the end of a loop.
    pub budget: u64,
    /// The dwords that the loads on a line return.
    pub loads: Vec<(Place, Vec<u32>)>,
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

impl Assumptions {
    /// `file` is the one whose lines need no name.
    pub fn new(settings: &[(String, String)], file: &Path, names: &Names) -> Result<Self> {
        let mut assumptions = Self {
            stated: Stated::default(),
            by_line: BTreeMap::new(),
            branches: Likely,
            trips: 8,
            budget: 5_000_000,
            loads: Vec::new(),
            names_lines: true,
        };
        for (key, value) in settings {
            let outcome = assumptions.set(key.trim(), value.trim(), file, names);
            outcome.map_err(|cause| {
                let (key, value) = (excerpt(key), excerpt(value));
                Error::invalid(format!("--assume {key}={value}: {cause}"))
            })?;
        }
        Ok(assumptions)
    }

    fn set(&mut self, key: &str, value: &str, file: &Path, names: &Names) -> Result<()> {
        let count = || names.within(value, 1..=1 << 40).map(|count| count as u64);
        let (key, stated) = match key.split_once('@') {
            Some((key @ ("addresses" | "span"), line)) => {
                let line = Place::parse(line, file, names)?;
                (key, self.by_line.entry(line).or_default())
            }
            Some(_) => return Err(Error::invalid("only `addresses` and `span` take a line")),
            None => (key, &mut self.stated),
        };
        match key {
            "addresses" => stated.addresses = Some(choose(value, &ADDRESSES)?),
            "branches" => self.branches = choose(value, &BRANCHES)?,
            "span" => stated.span = Some(count()?),
            "trips" => self.trips = count()?,
            "budget" => self.budget = count()?,
            _ => {
                let line = Place::parse(key, file, &Names::default()).map_err(|_| {
                    let hint = suggest(key, KEYS);
                    Error::invalid(format!("{hint}, or give the line of a load"))
                })?;
                let dword =
                    |text| Ok(names.within(text, i32::MIN.into()..=u32::MAX.into())? as u32);
                let dwords: Result<_> = split(value).map(dword).collect();
                self.loads.push((line, dwords?));
            }
        }
        Ok(())
    }

    /// How the addresses on a line fall, and the bytes that they fall in if those are stated.
    pub fn on_line(&self, line: &Place) -> (Addresses, Option<u64>) {
        let own = self.by_line.iter().rfind(|(stated, _)| stated.covers(line));
        let own = own.map_or_else(Stated::default, |(_, own)| *own);
        let addresses = own.addresses.or(self.stated.addresses);
        (addresses.unwrap_or(Random), own.span.or(self.stated.span))
    }

    /// The same in words, for an index of so many bits.
    fn pattern(&self, line: &Place, bits: u8) -> String {
        let (addresses, span) = self.on_line(line);
        let span = match span {
            Some(span) => format!("{span} bytes"),
            None if bits <= NARROW_BITS => format!("the {} elements of its index", 1 << bits),
            None => "an element for each work-item".into(),
        };
        match addresses {
            Random => format!("random over {span}"),
            Contiguous => format!("contiguous over {span}"),
            Same => "the same in all lanes".into(),
        }
    }

    fn sentence(&self, note: Note, place: &str, pattern: &str) -> String {
        match note {
            Note::Address => format!(
                "addresses depend on loaded data{place}: assumed {pattern} \
                 (--assume addresses=random|contiguous|same, --assume span=BYTES, --arg N=FILE.npy)"
            ),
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Note {
    Address,
    Branch,
    Trips,
    Retry,
    Shared,
    PastLds,
}

/// Waves on any thread add to it.
#[derive(Debug)]
pub struct Notes(Vec<OfInstruction>);

#[derive(Debug, Default)]
struct OfInstruction {
    /// A bit for each kind of note.
    kinds: AtomicU8,
    /// The width of the data that its address depends on.
    index_bits: AtomicU8,
}

impl Notes {
    pub fn new(code: &Code) -> Self {
        Self(
            code.instructions
                .iter()
                .map(|_| OfInstruction::default())
                .collect(),
        )
    }

    pub fn has(&self, at: usize, note: Note) -> bool {
        self.0[at].kinds.load(Relaxed) >> note as u8 & 1 == 1
    }

    pub fn add(&self, at: usize, note: Note) {
        if !self.has(at, note) {
            self.0[at].kinds.fetch_or(1 << note as u8, Relaxed);
        }
    }

    /// Notes an address that depends on so many bits of data.
    pub fn add_address(&self, at: usize, bits: u8) {
        self.add(at, Note::Address);
        if self.0[at].index_bits.load(Relaxed) < bits {
            self.0[at].index_bits.fetch_max(bits, Relaxed);
        }
    }

    pub fn sentences(&self, code: &Code, assumptions: &Assumptions) -> Vec<String> {
        use Note::*;
        let mut alike = IndexMap::<_, BTreeSet<&Place>>::new();
        for note in [Address, Branch, Trips, Retry, Shared, PastLds] {
            for at in (0..self.0.len()).filter(|&at| self.has(at, note)) {
                let (line, bits) = (&code.line(at).named, self.0[at].index_bits.load(Relaxed));
                let pattern = (note == Address).then(|| assumptions.pattern(line, bits));
                alike.entry((note, pattern)).or_default().insert(line);
            }
        }
        let sentences = alike.into_iter().map(|((note, pattern), lines)| {
            let is_named = assumptions.names_lines || note == Shared;
            let place = if is_named {
                at_lines(&lines)
            } else {
                String::new()
            };
            let sentence = assumptions.sentence(note, &place, &pattern.unwrap_or_default());
            let crowded = lines.iter().filter(|_| note == Shared).take(LINES_SHOWN);
            sentence + &String::from_iter(crowded.filter_map(|line| order_of_loads(code, line)))
        });
        sentences.collect()
    }
}

fn listed(items: impl Iterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.map(|item| item.to_string())).join(", ")
}

/// As in ` at lines 4, 7` or ` at tiles.h:9`.
fn at_lines(lines: &BTreeSet<&Place>) -> String {
    let noun = match lines.iter().filter(|line| line.header.is_none()).count() {
        0 => "",
        1 => "line ",
        _ => "lines ",
    };
    let shown = listed(lines.iter().take(LINES_SHOWN));
    match lines.len() {
        ..=LINES_SHOWN => format!(" at {noun}{shown}"),
        count => format!(" at {noun}{shown} and {} more", count - LINES_SHOWN),
    }
}

/// How `--assume` tells the loads of a line apart, if it has several.
fn order_of_loads(code: &Code, line: &Place) -> Option<String> {
    let loads = code.loads_on(line);
    let numbers = loads
        .iter()
        .take(LINES_SHOWN)
        .map(|load| code.line(load.at).number);
    let more = if loads.len() > LINES_SHOWN {
        " and on"
    } else {
        ""
    };
    (loads.len() > 1).then(|| {
        format!(
            "; --assume {line}=VALUE,VALUE,… gives its {} loads their dwords in turn, which --listing has at lines {}{more}",
            loads.len(),
            listed(numbers)
        )
    })
}
