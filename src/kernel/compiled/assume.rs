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
use std::sync::atomic::{AtomicU8, AtomicU16, Ordering::Relaxed};

const KEYS: [&str; 5] = ["addresses", "span", "branches", "trips", "budget"];
const ADDRESSES: [(&str, Addresses); 3] = [
    ("random", Random),
    ("contiguous", Contiguous),
    ("same", Same),
];
const BRANCHES: [(&str, Branches); 3] = [("likely", Likely), ("enter", Enter), ("skip", Skip)];
/// The most line numbers in one message.
const LINES_SHOWN: usize = 6;
/// In each scenario: how addresses fall, which guarded code runs, the iterations of a loop, and the
/// factor on the range of an index.
const SCENARIOS: [(Addresses, Branches, u64, u64); 3] = [
    (Random, Likely, 8, 1),
    (Contiguous, Skip, 1, 1),
    (Random, Enter, 256, 16),
];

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

/// What is assumed where the user has said nothing. The last two bound what is plausible.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scenario {
    Usual,
    Light,
    Heavy,
}

/// How an address depends on data.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Spread {
    /// On so many bits of each lane's own.
    Lanes(u8),
    /// On an index that a wave's lanes share.
    Waves,
    /// On a choice between known ones.
    Drawn,
}

/// The widest index whose own range limits its addresses.
pub const NARROW_BITS: u8 = 16;

#[derive(Debug, Clone)]
pub struct Assumptions {
    /// For all accesses, and for those on single lines.
    stated: Stated,
    pub by_line: BTreeMap<Place, Stated>,
    branches: Option<Branches>,
    /// The iterations of a loop whose end depends on data.
    trips: Option<u64>,
    pub scenario: Scenario,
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
            branches: None,
            trips: None,
            scenario: Scenario::Usual,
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
            "branches" => self.branches = Some(choose(value, &BRANCHES)?),
            "span" => stated.span = Some(count()?),
            "trips" => self.trips = Some(count()?),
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

    pub fn branches(&self) -> Branches {
        self.branches.unwrap_or(SCENARIOS[self.scenario as usize].1)
    }

    pub fn trips(&self) -> u64 {
        self.trips.unwrap_or(SCENARIOS[self.scenario as usize].2)
    }

    /// The range of an index, of which the launch has about so many.
    pub fn range(&self, indexes: u64) -> u64 {
        indexes.min(1 << 36) * SCENARIOS[self.scenario as usize].3
    }

    /// Whether the user has said that guarded code runs, or that it does not.
    pub fn states_branches(&self) -> bool {
        matches!(self.branches, Some(Enter | Skip))
    }

    pub fn states_trips(&self) -> bool {
        self.trips.is_some()
    }

    fn stated_on(&self, line: &Place) -> Stated {
        let own = self.by_line.iter().rfind(|(stated, _)| stated.covers(line));
        let own = own.map_or_else(Stated::default, |(_, own)| *own);
        Stated {
            addresses: own.addresses.or(self.stated.addresses),
            span: own.span.or(self.stated.span),
        }
    }

    /// How the addresses on a line fall, and the bytes that they fall in if those are stated.
    pub fn on_line(&self, line: &Place) -> (Addresses, Option<u64>) {
        let Stated { addresses, span } = self.stated_on(line);
        (
            addresses.unwrap_or(SCENARIOS[self.scenario as usize].0),
            span,
        )
    }

    /// The same in words.
    fn pattern(&self, line: &Place, spread: Spread) -> String {
        let (addresses, span) = self.on_line(line);
        let span = match (span, spread) {
            (_, Spread::Drawn) => {
                return "that each choice between them goes either way by chance".into();
            }
            (Some(span), _) => format!("{span} bytes"),
            (_, Spread::Lanes(bits @ ..=NARROW_BITS)) => {
                format!("the {} elements of its index", 1 << bits)
            }
            (_, Spread::Lanes(_)) => "an element for each work-item".into(),
            (_, Spread::Waves) => "an element or a row for each workgroup".into(),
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
                let rule = match self.branches() {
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
                self.trips()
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
                "an address or branch depends on the value loaded{place}, which is not known \
                 (--assume LINE=VALUE)"
            ),
            Note::Ordinary => format!(
                "a branch{place} tests for huge, tiny or special floats: assumed that there are none"
            ),
            Note::Tickets => format!(
                "an atomic{place} draws from a counter: assumed to start at 0, and to go through the waves in order of dispatch"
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
    Ordinary,
    Tickets,
}

/// Waves on any thread add to it.
#[derive(Debug)]
pub struct Notes {
    instructions: Vec<OfInstruction>,
    /// A bit for each argument whose array would have settled a guess.
    arrays: AtomicU16,
}

#[derive(Debug, Default)]
struct OfInstruction {
    /// A bit for each kind of note.
    kinds: AtomicU8,
    /// How its address depends on data: 0 by a choice, 1 by a shared index, or else 2 more than the bits.
    spread: AtomicU8,
}

impl Notes {
    pub fn new(code: &Code) -> Self {
        Self {
            instructions: Vec::from_iter(
                code.instructions.iter().map(|_| OfInstruction::default()),
            ),
            arrays: AtomicU16::new(0),
        }
    }

    pub fn has(&self, at: usize, note: Note) -> bool {
        self.instructions[at].kinds.load(Relaxed) >> note as u8 & 1 == 1
    }

    pub fn arrays(&self) -> u16 {
        self.arrays.load(Relaxed)
    }

    pub fn add(&self, at: usize, note: Note, arrays: u16) {
        if !self.has(at, note) || arrays & !self.arrays() != 0 {
            self.instructions[at]
                .kinds
                .fetch_or(1 << note as u8, Relaxed);
            self.arrays.fetch_or(arrays, Relaxed);
        }
    }

    pub fn add_address(&self, at: usize, spread: Spread, arrays: u16) {
        self.add(at, Note::Address, arrays);
        let rank = match spread {
            Spread::Drawn => 0,
            Spread::Waves => 1,
            Spread::Lanes(bits) => 2 + bits,
        };
        if self.instructions[at].spread.load(Relaxed) < rank {
            self.instructions[at].spread.fetch_max(rank, Relaxed);
        }
    }

    fn spread(&self, at: usize) -> Spread {
        match self.instructions[at].spread.load(Relaxed) {
            0 => Spread::Drawn,
            1 => Spread::Waves,
            rank => Spread::Lanes(rank - 2),
        }
    }

    /// Whether any rests on what memory holds.
    pub fn rests_on_data(&self, code: &Code) -> bool {
        use Note::*;
        (0..self.instructions.len()).any(|at| {
            let mut notes = [Address, Branch, Trips, Shared, Tickets].into_iter();
            notes.any(|note| self.has(at, note))
                || self.has(at, Retry) && !code.retries_in_place(at)
        })
    }

    /// Whether any rests on a guess that the user has not settled.
    pub fn has_guess(&self, code: &Code, assumptions: &Assumptions) -> bool {
        (0..self.instructions.len()).any(|at| {
            let is_stated = || {
                assumptions
                    .stated_on(&code.line(at).named)
                    .addresses
                    .is_some()
            };
            self.has(at, Note::Address) && !is_stated()
                || self.has(at, Note::Branch) && assumptions.branches.is_none()
                || self.has(at, Note::Trips) && assumptions.trips.is_none()
        })
    }

    pub fn sentences(&self, code: &Code, assumptions: &Assumptions) -> Vec<String> {
        use Note::*;
        let mut alike = IndexMap::<_, BTreeSet<&Place>>::new();
        for note in [
            Address, Branch, Trips, Retry, Shared, PastLds, Ordinary, Tickets,
        ] {
            for at in (0..self.instructions.len()).filter(|&at| self.has(at, note)) {
                let line = &code.line(at).named;
                let pattern = (note == Address).then(|| assumptions.pattern(line, self.spread(at)));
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
