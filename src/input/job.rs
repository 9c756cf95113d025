//! One launch to predict, with what is known of it.

use super::Kernel;
use crate::device::Device;
use crate::trace::Dispatch;
use crate::units::{Megahertz, Nanoseconds, Watts};
use crate::{Error, LaunchKind, names};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use std::ops::Range;
use std::sync::Arc;

/// One workload of a mix.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Member {
    pub name: String,
    pub weight: f64,
}

/// The jobs of each workload of a mix. Any other input is one workload.
pub(crate) fn by_member(jobs: &[Job]) -> Vec<Range<usize>> {
    let address = |job: &Job| job.member.as_ref().map(Arc::as_ptr);
    let mut end = 0;
    let range = |own: &[Job]| {
        end += own.len();
        end - own.len()..end
    };
    jobs.chunk_by(|a, b| address(a) == address(b))
        .map(range)
        .collect()
}

/// One launch on one device: a kernel, a row of a table or a recorded dispatch. A table's row that names a
/// launch file is all of that file's launches together.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Job {
    /// The device to predict for.
    pub device: Arc<Device>,
    /// The dispatch's place in its run.
    pub launch: LaunchKind,
    /// The recorded duration. No prediction reads it.
    pub measured: Option<Nanoseconds>,
    /// The mean power that a table recorded meanwhile. No prediction reads it.
    pub measured_power: Option<Watts>,
    /// The clock that it recorded, likewise.
    pub measured_clock: Option<Megahertz>,
    /// The kernel, where its wave streams are known. Otherwise the work comes from `recorded`.
    pub kernel: Option<Kernel>,
    /// The dispatch, for a row of a trace.
    pub recorded: Option<Dispatch>,
    /// How often a run makes it, where a table has a `count` column. The times are those of one.
    pub count: Option<u32>,
    /// Whether it was recorded on a card that is not modelled, for which `device` only stands in.
    pub(crate) is_foreign: bool,
    /// The file and line of a table's row, for messages.
    pub(crate) place: Option<(Arc<str>, u64)>,
    /// Whether a launch file lists it.
    pub(crate) is_listed: bool,
    /// Its place there, if another launch than its like comes before it.
    pub(crate) turn: Option<Turn>,
    /// The launch file of a table's row. `kernel` is then the file's last, and holds the row's parameters.
    pub(crate) program: Option<Arc<Launches>>,
    /// The workload of a mix that it belongs to.
    pub(crate) member: Option<Arc<Member>>,
}

/// The most launches before one whose data may still be in the caches.
pub(crate) const LOOK_BACK: usize = 64;

#[derive(Debug, Clone)]
pub(crate) struct Turn {
    /// Those of all the file's entries.
    pub kernels: Arc<[Kernel]>,
    /// The first place that has its kernel after the same ones.
    pub at: usize,
    pub has_run_before: bool,
}

/// A launch file's launches, each with how often it comes in a row.
#[derive(Debug)]
pub(crate) struct Launches {
    pub name: String,
    pub parts: Vec<(Job, usize)>,
}

/// What a prediction rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// The wave streams of a described or compiled kernel, or the shape of a library operator.
    Kernel,
    /// A profile's work counters.
    Counters,
}

impl Job {
    /// A kernel on a device, launched as the kernel says.
    pub fn new(kernel: impl Into<Kernel>, device: impl Into<Arc<Device>>) -> Self {
        let kernel = kernel.into();
        Self {
            device: device.into(),
            launch: kernel.launch_kind(),
            measured: None,
            measured_power: None,
            measured_clock: None,
            kernel: Some(kernel),
            recorded: None,
            count: None,
            is_foreign: false,
            place: None,
            is_listed: false,
            turn: None,
            program: None,
            member: None,
        }
    }

    /// The kernel's name: as recorded, where there is a recording.
    pub fn name(&self) -> Option<&str> {
        let recorded = self.recorded.as_ref().and_then(|row| row.kernel.as_deref());
        let program = self.program.as_ref().map(|file| &*file.name);
        (recorded.or(program)).or(self.kernel.as_ref().map(Kernel::name))
    }

    /// The name of the workload that it belongs to, in a mix.
    pub fn workload(&self) -> Option<&str> {
        self.member.as_ref().map(|member| &*member.name)
    }

    /// The name of its device, or of the recorded card if that is not modelled.
    pub(crate) fn card_name(&self) -> &str {
        match self.recorded.as_ref().filter(|_| self.is_foreign) {
            Some(dispatch) => dispatch
                .card
                .product
                .as_deref()
                .unwrap_or("an unknown card"),
            None => self.device.name(),
        }
    }

    /// The weight of that workload.
    pub(crate) fn weight(&self) -> f64 {
        self.member.as_ref().map_or(1.0, |member| member.weight)
    }

    /// The launches that it consists of, each with how often it comes.
    pub(crate) fn parts(&self) -> Vec<(Self, usize)> {
        let Some((program, row)) = self.program.as_ref().zip(self.kernel.as_ref()) else {
            return vec![(self.clone(), 1)];
        };
        let part = |(part, count): &(Self, usize)| {
            let kernel = part.kernel.clone().map(|own| own.with_all(row.params()));
            let device = self.device.clone();
            (
                Self {
                    device,
                    kernel,
                    member: self.member.clone(),
                    ..part.clone()
                },
                *count,
            )
        };
        program.parts.iter().map(part).collect()
    }

    /// Whether it is a part of a run, whose times add up.
    pub(crate) fn is_in_a_run(&self) -> bool {
        self.recorded.is_some() || self.is_listed || self.count.is_some()
    }

    /// How many launches it stands for in its run.
    pub(crate) fn calls(&self) -> usize {
        self.count.unwrap_or(1) as usize
    }

    /// One launch's time, as often as the run makes it.
    pub(crate) fn in_all(&self, time: Option<Nanoseconds>) -> Option<Nanoseconds> {
        Some(time? * self.calls() as f64)
    }

    pub(crate) fn is_operator(&self) -> bool {
        self.kernel.as_ref().is_some_and(Kernel::is_operator)
    }

    /// Whether it is a row of a measurement table, and so an experiment of its own.
    pub(crate) fn is_table_row(&self) -> bool {
        self.place.is_some() && !self.is_listed
    }

    /// Whether it is a table's row that stands alone, and is no part of a model.
    pub(crate) fn is_experiment(&self) -> bool {
        self.is_table_row() && self.count.is_none()
    }

    /// Whether its kernel's name, mangled or not, holds a text.
    pub(crate) fn is_named(&self, part: &str) -> bool {
        let compiled = self
            .kernel
            .as_ref()
            .filter(|kernel| kernel.is_compiled() || kernel.is_operator());
        let operator = self.recorded.as_ref().and_then(Dispatch::operator);
        (self
            .name()
            .into_iter()
            .chain(compiled.map(Kernel::name))
            .chain(operator))
        .any(|name| names::holds(name, part))
    }

    /// Whether it is one of the runtime's own kernels, such as the fill behind `hipMemset`.
    pub(crate) fn is_runtime_kernel(&self) -> bool {
        self.name()
            .is_some_and(|name| name.starts_with("__amd_rocclr"))
    }

    /// What a prediction of it rests on.
    pub fn basis(&self) -> Basis {
        match self.kernel {
            Some(_) => Basis::Kernel,
            None => Basis::Counters,
        }
    }

    /// An error about this job, at its line if it has one.
    pub(crate) fn locate(&self, fault: Error) -> Error {
        match &self.place {
            Some((file, line)) => Error::at_line(&**file, *line, fault),
            None => fault,
        }
    }
}

/// The positions of the jobs that share a workload, device, kernel, parameters and grid, in the order in
/// which each group first appears.
pub(crate) fn by_launch<'a>(jobs: impl IntoIterator<Item = &'a Job>) -> Vec<Vec<usize>> {
    let mut groups = IndexMap::<_, Vec<usize>, FxBuildHasher>::default();
    for (position, job) in jobs.into_iter().enumerate() {
        // The kernels of an operator's call differ in their names and grids.
        let is_named = !job.is_operator();
        let launch = (
            Arc::as_ptr(&job.device),
            job.member.as_ref().map(Arc::as_ptr),
            job.name().filter(|_| is_named),
            job.kernel.as_ref().map(Kernel::identity),
            job.recorded
                .as_ref()
                .and_then(|dispatch| dispatch.grid)
                .filter(|_| is_named),
        );
        // Nothing says that two dispatches without a name are alike.
        let alone = (job.name().is_none() && job.kernel.is_none()).then_some(position);
        groups.entry((launch, alone)).or_default().push(position);
    }
    groups.into_values().collect()
}
