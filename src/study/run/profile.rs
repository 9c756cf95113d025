//! What a run of a program has shown.

use super::predictor::{Predictor, copy_time};
use crate::device::Device;
use crate::names;
use crate::prediction::Total;
use crate::prediction::{Interval, Prediction};
use crate::runtime::{Direction, Ending, Outcome};
use crate::study::{Advice, Row};
use crate::units::{Bytes, Nanoseconds};
use indexmap::{IndexMap, IndexSet};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Arc;

/// A shell adds this to the number of the signal that has ended a program.
const SIGNALLED: u8 = 128;
const INTERRUPT: u8 = 2;
const REFUSED: u8 = 2;

/// A program's launches and copies, as a profiler would have seen them on the card.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Profile {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// The device that it was given.
    pub device: Arc<Device>,
    /// Whether its kernels were run. If not, its own results are void.
    pub was_executed: bool,
    /// How it has ended.
    pub ending: Ending,
    /// What each kernel has done that aborted its process, such as an access outside any allocation.
    pub faults: Vec<String>,
    /// The longest in all first.
    pub kernels: Vec<KernelTotal>,
    /// Its copies and fills.
    pub copies: Vec<Copies>,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// Launches that are alike share one.
    answers: Vec<Row>,
    /// For each launch, its answer's place and its stream.
    launches: Vec<(u32, u32)>,
}

/// All launches of one kernel.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct KernelTotal {
    /// With its parameters.
    pub name: String,
    /// Its launches.
    pub calls: usize,
    /// Those that have a prediction, summed into one, with its interval.
    pub total: Option<(Prediction, Interval)>,
    /// What would make it faster, the largest gain first. It is for the launch that matters most among those that were tried.
    pub advice: Arc<[Advice]>,
}

/// All copies in one direction.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Copies {
    /// What they move bytes between.
    pub direction: Direction,
    /// How many there are.
    pub calls: usize,
    /// Their bytes.
    pub bytes: Bytes,
    /// At the datasheet's rate of the link or of memory, which no card reaches.
    pub time: Nanoseconds,
}

impl KernelTotal {
    /// The time of all its launches.
    pub fn time(&self) -> Nanoseconds {
        (self.total.as_ref()).map_or(Nanoseconds(0.0), |(sum, _)| sum.time)
    }

    /// Of some answers, each with how many launches it stands for.
    fn of(name: &str, rows: &[(&Row, usize)]) -> Self {
        let answered = rows
            .iter()
            .filter_map(|(row, calls)| Some(Ok((row.prediction.clone()?, *calls))));
        let weight =
            |(row, calls): &&(&Row, usize)| row.predicted().unwrap_or_default().0 * *calls as f64;
        let advised = (rows.iter().filter(|(row, _)| row.advice.is_some()))
            .max_by(|a, b| weight(a).total_cmp(&weight(b)));
        Self {
            name: name.to_owned(),
            calls: rows.iter().map(|own| own.1).sum(),
            total: Total::of(answered).ok().map(|sum| {
                let interval = rows[0].0.job.interval(&sum);
                (sum, interval)
            }),
            advice: advised
                .and_then(|(row, _)| row.advice.clone())
                .unwrap_or_default(),
        }
    }
}

impl Profile {
    pub(super) fn new(
        command: &[OsString],
        device: Arc<Device>,
        was_executed: bool,
        outcome: Outcome<Predictor<'_>>,
    ) -> Self {
        let (mut answers, mut launches, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        let (mut copies, processes) = (
            BTreeMap::<_, (usize, Bytes)>::new(),
            outcome.profilers.len(),
        );
        for process in outcome.profilers {
            let first = answers.len() as u32;
            launches.extend(
                process
                    .launches
                    .into_iter()
                    .map(|(answer, stream)| (first + answer, stream)),
            );
            answers.extend(process.answers);
            warnings.extend(process.warnings);
            for (direction, (calls, bytes)) in process.copies {
                let all = copies.entry(direction).or_default();
                *all = (all.0 + calls, all.1 + bytes);
            }
        }
        let copies = copies
            .into_iter()
            .map(|(direction, (calls, bytes))| Copies {
                direction,
                calls,
                bytes,
                time: copy_time(direction, bytes, &device),
            });
        let mut profile = Self {
            command: command
                .iter()
                .map(|word| word.display().to_string())
                .collect(),
            copies: copies.collect(),
            device,
            was_executed,
            ending: outcome.ending,
            faults: outcome.faults,
            kernels: totals(&answers, &launches),
            warnings: Vec::new(),
            answers,
            launches,
        };
        profile.warnings = (profile
            .caveats(processes)
            .chain(warnings)
            .chain(profile.of_kernels()))
        .collect::<IndexSet<_>>()
        .into_iter()
        .collect();
        profile
    }

    fn caveats(&self, processes: usize) -> impl Iterator<Item = String> + use<> {
        let streams = IndexSet::<_>::from_iter(self.launches.iter().map(|own| own.1)).len();
        let uses_link =
            |own: &Copies| own.direction <= Direction::DeviceToHost && own.time.0 == 0.0;
        let sentences = [
            (!self.was_executed).then(|| "no kernel was executed, so the program's own results are void".to_owned()),
            (self.ending == Ending::Interrupted).then(|| "the run was interrupted, so this is only a part of it".to_owned()),
            (processes == 0).then(|| "the program made no HIP call; it must load HIP's runtime as a shared library".to_owned()),
            (streams > 1).then(|| format!("the program launches on {streams} streams, which are not overlapped: each launch and copy is timed as if it had the device to itself")),
            self.copies.iter().any(uses_link).then(|| "the device has no `host.link_gbs`, so copies over the link count as taking no time".to_owned()),
        ];
        sentences.into_iter().flatten()
    }

    /// Each warning of the predictions once, after the kernels that it is about.
    fn of_kernels(&self) -> Vec<String> {
        let mut sentences = IndexMap::<_, IndexSet<_>>::new();
        for row in &self.answers {
            for warning in row.prediction.iter().flat_map(|own| &own.warnings) {
                sentences
                    .entry(warning)
                    .or_default()
                    .insert(row.job.name().unwrap_or_default());
            }
        }
        let told = |(sentence, kernels): (&String, IndexSet<&str>)| {
            let kernels = Vec::from_iter(
                kernels
                    .into_iter()
                    .map(|name| format!("`{}`", names::readable(name))),
            );
            format!("{}: {sentence}", kernels.join(", "))
        };
        sentences.into_iter().map(told).collect()
    }

    /// Each launch in order, with the number of its stream. The default stream is 0.
    pub fn launches(&self) -> impl ExactSizeIterator<Item = (&Row, u32)> + Clone {
        (self.launches.iter()).map(|&(answer, stream)| (&self.answers[answer as usize], stream))
    }

    /// One row for all launches that are alike.
    pub(crate) fn answers(&self) -> &[Row] {
        &self.answers
    }

    /// The time of all kernels.
    pub fn time(&self) -> Nanoseconds {
        self.kernels.iter().map(KernelTotal::time).sum()
    }

    /// The sums of the ends of their intervals.
    pub fn range(&self) -> [Nanoseconds; 2] {
        let intervals = || {
            self.kernels
                .iter()
                .filter_map(|own| Some(own.total.as_ref()?.1))
        };
        [
            intervals().map(|own| own.low).sum(),
            intervals().map(|own| own.high).sum(),
        ]
    }

    /// The exit status that a shell would give the program.
    pub fn status(&self) -> u8 {
        match self.ending {
            Ending::Exited(status) => status,
            Ending::Signalled(signal) => SIGNALLED + signal,
            Ending::Interrupted => SIGNALLED + INTERRUPT,
            Ending::Refused(_) => REFUSED,
        }
    }
}

fn totals(answers: &[Row], launches: &[(u32, u32)]) -> Vec<KernelTotal> {
    let (mut calls, mut kernels) = (vec![0; answers.len()], IndexMap::<_, Vec<_>>::new());
    launches
        .iter()
        .for_each(|&(answer, _)| calls[answer as usize] += 1);
    for (row, calls) in answers.iter().zip(calls).filter(|own| own.1 > 0) {
        kernels
            .entry(row.job.name().unwrap_or_default())
            .or_default()
            .push((row, calls));
    }
    let mut totals = Vec::from_iter(
        kernels
            .iter()
            .map(|(name, rows)| KernelTotal::of(name, rows)),
    );
    totals.sort_by(|a, b| b.time().0.total_cmp(&a.time().0));
    totals
}
