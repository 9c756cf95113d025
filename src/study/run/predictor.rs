//! Predicts one process's launches as they come, and remembers what need not be worked out again.

use super::analysis::{Analysed, Analysis, Knowledge, Reference, Subject, comparable};
use super::record::{Entry, Record};
use crate::analytic::{self, roofline};
use crate::device::Device;
use crate::input::{Job, LOOK_BACK};
use crate::kernel::compiled::{Function, Geometry};
use crate::runtime::{Direction, Launched, Profiler, Timed};
use crate::study::advice::advise_on;
use crate::study::history::displaced;
use crate::study::{Advice, Engine, Row};
use crate::units::{Bytes, Nanoseconds};
use crate::{Error, LaunchKind, Result, names};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::sync::Arc;

/// The analyses that are kept for a kernel at one size, and the answers for each.
const ANALYSES: usize = 1024;
const ANSWERS: usize = 64;
/// Advice is sought again for a launch that takes so many times as long as any of its kernel that has had some.
const ADVICE_STEP: f64 = 2.0;
/// Past so many, warnings of the runtime are dropped.
const WARNINGS: usize = 32;

/// An array as the caches know it: by an allocation's id, or else by a buffer's number.
type Array = std::result::Result<u64, u64>;
/// A launch's place in its run: its kind, and how far other launches have pushed its data back.
type Circumstances = (LaunchKind, Vec<(f64, Bytes)>);

struct Known {
    analysis: Analysis,
    job: Job,
    advice: Option<Arc<[Advice]>>,
    /// Each with its place among the answers.
    answers: VecDeque<(Circumstances, usize)>,
}

/// What has been learnt of one kernel.
struct Learnt {
    /// Held so that its identity is not used again.
    _function: Function,
    /// The latest first.
    analyses: FxHashMap<Geometry, VecDeque<Known>>,
    needs_emulation: bool,
    too_long_to_emulate: FxHashSet<Geometry>,
    /// Those of which nothing can be said, each with its row.
    failed: FxHashMap<Geometry, usize>,
    longest_advised: Nanoseconds,
}

pub(super) struct Predictor<'a> {
    device: Arc<Device>,
    record: Option<&'a Record>,
    kernels: FxHashMap<usize, Learnt>,
    /// What the last launches have touched, the latest first.
    history: VecDeque<Vec<(Array, Bytes)>>,
    pub answers: Vec<Row>,
    /// For each launch, its answer's place and its stream.
    pub launches: Vec<(u32, u32)>,
    pub copies: BTreeMap<Direction, (usize, Bytes)>,
    pub warnings: IndexSet<String>,
    pub entries: Vec<Entry>,
}

/// The time of a copy at the datasheet's rate. One within memory reads and writes each byte.
pub(super) fn copy_time(direction: Direction, bytes: Bytes, device: &Device) -> Nanoseconds {
    match direction {
        Direction::Fill => bytes / device.dram.bandwidth,
        _ if direction == Direction::DeviceToDevice || device.shares_host_memory() => {
            bytes * 2.0 / device.dram.bandwidth
        }
        _ if device.host.link.0 == 0.0 => Nanoseconds(0.0),
        _ => bytes / device.host.link,
    }
}

impl Profiler for Predictor<'_> {
    fn launch(&mut self, launch: &Launched<'_>) -> Result<Timed> {
        let (answer, written) = match self.find(launch) {
            Ok(known) => self.answer(known, launch)?,
            Err(row) => (row, Vec::new()),
        };
        self.launches.push((answer as u32, launch.stream));
        let time = self.answers[answer].predicted().unwrap_or_default();
        Ok(Timed { time, written })
    }

    fn copy(&mut self, direction: Direction, bytes: Bytes) -> Nanoseconds {
        let (calls, all) = self.copies.entry(direction).or_default();
        (*calls, *all) = (*calls + 1, *all + bytes);
        copy_time(direction, bytes, &self.device)
    }

    fn warn(&mut self, sentence: String) {
        if self.warnings.len() < WARNINGS {
            self.warnings.insert(sentence);
        }
    }
}

impl<'a> Predictor<'a> {
    pub fn new(device: Arc<Device>, record: Option<&'a Record>) -> Self {
        Self {
            device,
            record,
            kernels: FxHashMap::default(),
            history: VecDeque::new(),
            answers: Vec::new(),
            launches: Vec::new(),
            copies: BTreeMap::new(),
            warnings: IndexSet::new(),
            entries: Vec::new(),
        }
    }

    fn learnt(&mut self, function: &Function) -> &mut Learnt {
        self.kernels
            .entry(function.identity())
            .or_insert_with(|| Learnt {
                _function: function.clone(),
                analyses: FxHashMap::default(),
                needs_emulation: false,
                too_long_to_emulate: FxHashSet::default(),
                failed: FxHashMap::default(),
                longest_advised: Nanoseconds(0.0),
            })
    }

    /// Takes out the analysis that holds for a launch, or makes one. If none can be made, it gives a row that says so.
    fn find(&mut self, launch: &Launched<'_>) -> std::result::Result<Known, usize> {
        let (device, arguments) = (self.device.clone(), comparable(launch));
        let learnt = self.learnt(launch.function);
        let all = learnt.analyses.entry(launch.geometry).or_default();
        let alike = all
            .iter()
            .position(|own| own.analysis.has_arguments(&arguments));
        if let Some(known) = alike
            .and_then(|at| all.remove(at))
            .filter(|own| own.analysis.has_contents(launch))
        {
            return Ok(known);
        }
        if let Some(&row) = learnt.failed.get(&launch.geometry) {
            return Err(row);
        }
        let subject = Subject::new(launch, device);
        let analysed = learnt
            .analyse(&subject)
            .map_err(|cause| self.fail(&subject, &cause))?;
        let advice = self.learnt(launch.function).advise(&subject, &analysed);
        Ok(Known {
            analysis: analysed.0,
            job: subject.job,
            advice,
            answers: VecDeque::new(),
        })
    }

    fn fail(&mut self, Subject { launch, job }: &Subject<'_>, cause: &Error) -> usize {
        let (name, row) = (names::readable(launch.function.name()), self.answers.len());
        self.warnings.insert(format!(
            "`{name}` has no prediction, and counts as taking no time: {cause}"
        ));
        self.learnt(launch.function)
            .failed
            .insert(launch.geometry, row);
        self.answers.push(Row {
            job: job.clone(),
            prediction: None,
            roofline: None,
            advice: None,
        });
        row
    }

    /// Gives the place of a launch's answer and the allocations that it writes, and puts its analysis back.
    fn answer(&mut self, mut known: Known, launch: &Launched<'_>) -> Result<(usize, Vec<u64>)> {
        let circumstances = (launch.kind, self.place_in_history(&known.analysis, launch));
        let remembered = known
            .answers
            .iter()
            .find(|own| own.0 == circumstances)
            .map(|own| own.1);
        let answer = match remembered {
            Some(answer) => answer,
            None => {
                self.answers.push(known.row(&circumstances)?);
                known.answers.truncate(ANSWERS - 1);
                known
                    .answers
                    .push_front((circumstances, self.answers.len() - 1));
                self.answers.len() - 1
            }
        };
        let used = (known.analysis.usages.iter())
            .filter_map(|own| Some((own, own.reference.resolve(launch)?)));
        if used
            .clone()
            .any(|(_, allocation)| launch.memory.is_on_host(allocation))
        {
            let name = names::readable(launch.function.name());
            self.warn(format!(
                "`{name}` uses pinned or managed memory, and is timed as if that were on the card"
            ));
        }
        let written = used
            .filter(|(own, _)| own.is_written)
            .map(|(_, own)| own.address)
            .collect();
        if let Some(record) = self.record {
            record.add(&mut self.entries, launch, &known.analysis)?;
        }
        let all = self
            .learnt(launch.function)
            .analyses
            .entry(launch.geometry)
            .or_default();
        all.truncate(ANALYSES - 1);
        all.push_front(known);
        Ok((answer, written))
    }

    fn place_in_history(
        &mut self,
        analysis: &Analysis,
        launch: &Launched<'_>,
    ) -> Vec<(f64, Bytes)> {
        let array = |&(reference, bytes): &(Reference, Bytes)| match reference {
            Reference::Buffer(number) => Some((Err(number), bytes)),
            other => Some((Ok(other.resolve(launch)?.id), bytes)),
        };
        let own = Vec::from_iter(analysis.arrays.iter().filter_map(array));
        if self.history.front() == Some(&own) {
            return Vec::new();
        }
        let displaced = displaced(&own, self.history.iter().cloned(), false);
        self.history.truncate(LOOK_BACK - 1);
        self.history.push_front(own);
        displaced
    }
}

impl Learnt {
    fn analyse(&mut self, subject: &Subject<'_>) -> Result<Analysed> {
        let geometry = subject.launch.geometry;
        let may_emulate = !self.too_long_to_emulate.contains(&geometry);
        let least = match self.needs_emulation && may_emulate {
            true => Knowledge::Emulated,
            false => Knowledge::Nothing,
        };
        let settled = subject.settle(least, may_emulate);
        self.needs_emulation = settled
            .as_ref()
            .is_ok_and(|own| own.0.knowledge == Knowledge::Emulated);
        settled.or_else(|knowledge| {
            self.too_long_to_emulate.insert(geometry);
            subject.guess(knowledge)
        })
    }

    /// It has to be sought now, while the launch's data is there.
    fn advise(
        &mut self,
        Subject { launch, job }: &Subject<'_>,
        (analysis, streams): &Analysed,
    ) -> Option<Arc<[Advice]>> {
        let time = analytic::time(&analysis.demand, &job.device, job.launch).ok()?;
        (time > self.longest_advised * ADVICE_STEP).then_some(())?;
        self.longest_advised = time;
        let mut advice = advise_on(streams, &analysis.demand, job).ok()?;
        // Without debug information, a line is one of a disassembly that the user has not seen.
        for own in &mut advice {
            if own
                .file
                .take_if(|file| Path::new(file) == launch.function.file())
                .is_some()
            {
                own.line = None;
            }
        }
        Some(advice.into())
    }
}

impl Known {
    fn row(&self, (kind, displaced): &Circumstances) -> Result<Row> {
        let (demand, mut job) = (self.analysis.demand.after(displaced), self.job.clone());
        (job.launch, job.is_listed) = (*kind, true);
        Ok(Row {
            prediction: Some(Engine::Analytic.answer(&job, &demand)?),
            roofline: Some(roofline(&demand, &job.device)),
            advice: self.advice.clone(),
            job,
        })
    }
}
