//! The emulator as a source of wave streams: a launch is run once on a copy of its memory, and each wave's
//! way through the code is kept. Accesses that differ only in where they start are kept once.
//!
//! Of a launch that is too long, the first workgroups are kept. The second half of those stands for all
//! later ones, with each instruction's addresses moving on as they did from the first half.

use super::Executed;
use super::memory::Variables;
use crate::Result;
use crate::kernel::compiled::code::Code;
use crate::kernel::compiled::isa::{Issue, Purpose, Step, each_lane};
use crate::kernel::compiled::program::Bound;
use crate::work::{
    Access, KernelInfo, LOADED_BYTES, Op, Program, SiteSource, Slack, Space, WaveStream,
};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use std::sync::Arc;

/// The most bytes that a recording may take.
const MAX_BYTES: usize = 96 << 20;
/// What a pattern takes beside its distances.
const PATTERN_BYTES: usize = 64;
/// The fewest workgroups that can stand for the rest, and what their addresses move on in multiples of.
const FEWEST_WORKGROUPS: usize = 4;
const ADVANCE_BYTES: f64 = 64.0;

#[derive(Clone, Copy)]
enum Entry {
    /// Consecutive instructions that make no access.
    Run {
        at: u32,
        count: u16,
        lanes: u64,
    },
    Access {
        pattern: u32,
        lowest: u64,
    },
}

/// An access, apart from where it starts.
#[derive(PartialEq, Eq, Hash)]
struct Pattern {
    form: u32,
    lanes: u64,
    /// Of each active lane from the lowest address, in as many bytes as the largest needs.
    distances: Box<[u8]>,
}

#[derive(Default)]
struct Path {
    entries: Vec<Entry>,
    /// The compare-and-swap loop that the wave is in, and whether it is past its first try.
    retrying: Option<(usize, bool)>,
    has_ended: bool,
}

pub struct Recording {
    program: Arc<Bound>,
    info: KernelInfo,
    /// In order of dispatch.
    waves: Vec<Path>,
    /// What each instruction's accesses have in common, for each kind of memory that it reaches.
    forms: IndexMap<(u32, Space, bool), Access, FxBuildHasher>,
    patterns: IndexSet<Pattern, FxBuildHasher>,
    bytes: usize,
    /// Unless it is whole: how far the addresses of each form move with each half of its waves.
    advances: Option<Vec<u64>>,
}

impl Bound {
    /// Its streams. Where addresses or branches follow what atomics return, they depend on the other
    /// workgroups, so the emulator gives them if it can: if every array is given, and the launch is short.
    pub(crate) fn into_program(self) -> Arc<dyn Program> {
        let program = Arc::new(self);
        let is_asked_for = program.placement().map(|own| own.snapshot.is_emulated);
        let is_wanted = program.code.follows_atomics() && program.info.has_contents;
        match is_asked_for
            .unwrap_or(is_wanted)
            .then(|| program.clone().record())
        {
            Some(Ok(recording)) if is_asked_for.is_some() || recording.is_whole() => {
                Arc::new(recording)
            }
            _ => program,
        }
    }

    pub(crate) fn record(self: Arc<Self>) -> Result<Recording> {
        let mut recording = Recording {
            info: KernelInfo {
                has_contents: true,
                ..self.info
            },
            program: self.clone(),
            waves: Vec::new(),
            forms: IndexMap::default(),
            patterns: IndexSet::default(),
            bytes: 0,
            advances: None,
        };
        let memory = self.own_memory(Variables::Absent)?;
        let mut fits = true;
        let mut watcher = |executed: Executed<'_>| {
            fits = recording.add(executed);
            fits
        };
        if let Err(cause) = self.emulate_on(&memory, Some(&mut watcher)) {
            recording.advances = Some(recording.cut_short().filter(|_| !fits).ok_or(cause)?);
        }
        Ok(recording)
    }
}

impl Recording {
    pub fn is_whole(&self) -> bool {
        self.advances.is_none()
    }

    /// Keeps an even number of whole workgroups, and gives the advances from one half to the other.
    fn cut_short(&mut self) -> Option<Vec<u64>> {
        let each = self.info.launch.waves_per_workgroup() as usize;
        let ended = self.waves.iter().take_while(|path| path.has_ended).count() / each;
        let half = (ended >= FEWEST_WORKGROUPS).then_some(ended / 2 * each)?;
        self.waves.truncate(2 * half);
        let mut sums = vec![[(0_u128, 0_u64); 2]; self.forms.len()];
        for (wave, path) in self.waves.iter().enumerate() {
            for entry in &path.entries {
                if let &Entry::Access { pattern, lowest } = entry {
                    let (sum, count) =
                        &mut sums[self.patterns[pattern as usize].form as usize][wave / half];
                    (*sum, *count) = (*sum + u128::from(lowest), *count + 1);
                }
            }
        }
        let advance = |(form, halves): (&Access, [(u128, u64); 2])| {
            let [first, second] = halves.map(|(sum, count)| sum.checked_div(count.into()));
            let distance = (second? as i128 - first? as i128) as f64;
            let moves = form.space == Space::Global
                && !form.scratch
                && distance.abs() < LOADED_BYTES as f64;
            moves.then(|| ((distance / ADVANCE_BYTES).round() * ADVANCE_BYTES) as i64 as u64)
        };
        Some(
            self.forms
                .values()
                .zip(sums)
                .map(|own| advance(own).unwrap_or(0))
                .collect(),
        )
    }

    /// Gives whether the whole launch may still fit.
    fn add(
        &mut self,
        Executed {
            wave,
            at,
            lanes,
            access,
        }: Executed<'_>,
    ) -> bool {
        let (code, wave) = (&*self.program.code, wave as usize);
        if wave >= self.waves.len() {
            self.bytes += (wave + 1 - self.waves.len()) * size_of::<Path>();
            self.waves.resize_with(wave + 1, Path::default);
        }
        // How often a try fails depends on the device, so it is put in later.
        if self.waves[wave].is_trying_again(code, at) {
            return true;
        }
        let entry = access.map(|access| self.entry_for(access, wave));
        let entries = &mut self.waves[wave].entries;
        match (entry, entries.last_mut()) {
            (
                None,
                Some(Entry::Run {
                    at: first,
                    count,
                    lanes: own,
                }),
            ) if *count < u16::MAX
                && *first as usize + usize::from(*count) == at
                && *own == lanes =>
            {
                *count += 1;
            }
            (entry, _) => {
                let (at, count) = (at as u32, 1);
                entries.push(entry.unwrap_or(Entry::Run { at, count, lanes }));
                self.bytes += size_of::<Entry>();
            }
        }
        if self.program.code.instructions[at].issue == Ok(Issue::End) {
            entries.shrink_to_fit();
            self.waves[wave].has_ended = true;
        }
        let share = self.waves.len() as f64 / self.info.launch.waves();
        let is_hopeless =
            self.bytes > MAX_BYTES / 16 && self.bytes as f64 > 4.0 * share * MAX_BYTES as f64;
        self.bytes <= MAX_BYTES && !is_hopeless
    }

    fn entry_for(&mut self, access: &Access, wave: usize) -> Entry {
        let form = self
            .forms
            .entry((access.site, access.space, access.scratch));
        let number = form.index() as u32;
        form.or_insert_with(|| {
            let steps = &self.program.code.instructions[access.site as usize].steps;
            let swaps = (steps.iter().filter_map(Step::memory))
                .any(|own| own.is_for(Purpose::CompareAndSwap));
            Access {
                retried: swaps && self.waves[wave].retrying.is_some(),
                ..access.clone()
            }
        });
        let lowest = access.active().min().unwrap_or(0);
        let largest = access.active().max().unwrap_or(0) - lowest;
        let width = (u64::BITS - largest.leading_zeros()).div_ceil(8) as usize;
        let distances =
            (access.active()).flat_map(|own| (own - lowest).to_le_bytes().into_iter().take(width));
        let (pattern, is_new) = self.patterns.insert_full(Pattern {
            form: number,
            lanes: access.lanes,
            distances: distances.collect(),
        });
        self.bytes +=
            usize::from(is_new) * (PATTERN_BYTES + self.patterns[pattern].distances.len());
        let pattern = pattern as u32;
        Entry::Access { pattern, lowest }
    }
}

impl Path {
    fn is_trying_again(&mut self, code: &Code, at: usize) -> bool {
        let instruction = &code.instructions[at];
        let within = (instruction.within).filter(|&id| code.loops[id].retries_in_place);
        self.retrying = match (self.retrying, within) {
            (Some((id, is_again)), _) if code.contains(id, at) => {
                Some((id, is_again || at == code.loops[id].header))
            }
            (_, within) => within.map(|id| (id, false)),
        };
        self.retrying.is_some_and(|(_, is_again)| is_again)
    }
}

impl Program for Recording {
    fn info(&self) -> &KernelInfo {
        &self.info
    }

    fn stream(&self, (workgroup, wave): (u64, u32), _: bool) -> Box<dyn WaveStream + '_> {
        let number = workgroup * u64::from(self.launch().waves_per_workgroup()) + u64::from(wave);
        let half = (self.waves.len() as u64 / 2).max(1);
        let periods = (number / half).saturating_sub(1) * u64::from(!self.is_whole());
        let number = number - periods * half;
        Box::new(Replay {
            periods,
            recording: self,
            entries: (self.waves.get(number as usize)).map_or(&[], |path| &path.entries),
            done: 0,
            steps: 0,
            access: Access::IDLE,
            slacks: None,
        })
    }

    fn source_of(&self, site: u32) -> Option<SiteSource> {
        self.program.source_of(site)
    }

    fn array_name(&self, buffer: u64) -> Option<String> {
        self.program.array_name(buffer)
    }

    fn may_wait(&self) -> bool {
        self.program.may_wait()
    }

    fn assumptions(&self) -> Vec<String> {
        let sentence = "the launch is too long to follow in full: assumed that its later workgroups do as its first ones";
        Vec::from_iter((!self.is_whole()).then(|| sentence.to_owned()))
    }
}

/// It marks no loops.
struct Replay<'a> {
    recording: &'a Recording,
    entries: &'a [Entry],
    /// How many halves of the recording its wave lies past the one that it repeats.
    periods: u64,
    /// The instructions of the first of those that have been given.
    done: u16,
    steps: u64,
    access: Access,
    slacks: Option<Vec<Slack>>,
}

impl Replay<'_> {
    fn access(&mut self, pattern: &Pattern, lowest: u64) -> Op<'_> {
        self.access
            .clone_from(&self.recording.forms[pattern.form as usize]);
        self.access.lanes = pattern.lanes;
        let advance =
            (self.recording.advances.as_ref()).map_or(0, |all| all[pattern.form as usize]);
        let lowest = lowest.wrapping_add(advance.wrapping_mul(self.periods));
        let width = pattern.distances.len() / pattern.lanes.count_ones() as usize;
        let addresses = self.access.addresses.all_mut();
        for (place, lane) in each_lane(pattern.lanes).enumerate() {
            let digits = pattern.distances[place * width..][..width].iter();
            addresses[lane] = lowest + digits.rfold(0, |all, &digit| all << 8 | u64::from(digit));
        }
        Op::Access(&self.access)
    }
}

impl WaveStream for Replay<'_> {
    fn next(&mut self) -> Result<Option<Op<'_>>> {
        let (recording, Some((&entry, later))) = (self.recording, self.entries.split_first())
        else {
            return Ok(None);
        };
        self.steps += 1;
        let (at, count, lanes) = match entry {
            Entry::Run { at, count, lanes } => (at as usize, usize::from(count), lanes),
            Entry::Access { pattern, lowest } => {
                self.entries = later;
                return Ok(Some(
                    self.access(&recording.patterns[pattern as usize], lowest),
                ));
            }
        };
        let rest = &recording.program.code.instructions[at..][usize::from(self.done)..count];
        let mut op = rest[0]
            .issue
            .as_ref()
            .ok()
            .and_then(|issue| issue.op(lanes));
        let mut taken = 1;
        if let (Ok(Issue::Class(class)), Some(Op::Execute { count, .. })) =
            (&rest[0].issue, &mut op)
            && class.merges()
        {
            taken = rest
                .iter()
                .take_while(|own| own.issue == rest[0].issue)
                .count();
            *count = taken as u32;
        }
        (self.entries, self.done) = match taken == rest.len() {
            true => (later, 0),
            false => (self.entries, self.done + taken as u16),
        };
        Ok(op)
    }

    fn skip(&mut self, _: u64) -> Result<()> {
        self.leave()
    }

    fn leave(&mut self) -> Result<()> {
        Err(crate::Error::invalid(
            "a wave stream was skipped outside its loop",
        ))
    }

    fn steady(&mut self) -> u64 {
        1
    }

    fn slacks(&mut self) -> &mut Option<Vec<Slack>> {
        &mut self.slacks
    }

    fn effort(&self) -> u64 {
        self.steps
    }
}
