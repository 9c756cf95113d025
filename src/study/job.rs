//! One launch to predict, with what is known of it.

use super::{Kernel, names};
use crate::device::Device;
use crate::model::{Occupancy, Prediction, analyse};
use crate::trace::Dispatch;
use crate::units::Nanoseconds;
use crate::work::Demand;
use crate::{Error, LaunchKind, Result};
use serde::Serialize;
use std::sync::Arc;

/// One launch on one device: a kernel, a row of a table or a recorded dispatch.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Job {
    /// The device to predict for.
    pub device: Arc<Device>,
    /// The dispatch's place in its run.
    pub launch: LaunchKind,
    /// The recorded duration. No prediction reads it.
    pub measured: Option<Nanoseconds>,
    /// The kernel, where its wave streams are known. Otherwise the work comes from `recorded`.
    pub kernel: Option<Kernel>,
    /// The dispatch, for a row of a trace.
    pub recorded: Option<Dispatch>,
    /// The file and line of a table's row, for messages.
    pub(crate) place: Option<(Arc<str>, u64)>,
}

/// What a prediction rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// The wave streams of a described or compiled kernel.
    Kernel,
    /// A profile's work counters.
    Counters,
}

/// The size of a launch, as far as it is known.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Shape {
    pub grid: Option<u64>,
    pub workgroup: Option<u32>,
    pub occupancy: Option<Occupancy>,
}

impl Shape {
    /// The occupancy to show beside a prediction. Without recorded registers, the one that a
    /// prediction from counters uses is only an assumption.
    pub fn occupancy_beside(self, prediction: Option<&Prediction>, job: &Job) -> Option<Occupancy> {
        let is_known = self.occupancy.is_some() || job.basis() == Basis::Kernel;
        let predicted = prediction
            .filter(|_| is_known)
            .map(|answer| answer.occupancy);
        predicted.or(self.occupancy)
    }
}

impl Job {
    /// A kernel on a device, launched as the kernel says.
    pub fn new(kernel: impl Into<Kernel>, device: impl Into<Arc<Device>>) -> Self {
        let kernel = kernel.into();
        Self {
            device: device.into(),
            launch: kernel.launch_kind(),
            measured: None,
            kernel: Some(kernel),
            recorded: None,
            place: None,
        }
    }

    /// The kernel's name: as recorded, where there is a recording.
    pub fn name(&self) -> Option<&str> {
        let recorded = self.recorded.as_ref().and_then(|row| row.kernel.as_deref());
        recorded.or(self.kernel.as_ref().map(Kernel::name))
    }

    /// Whether its kernel's name, mangled or not, holds a text.
    pub(crate) fn is_named(&self, part: &str) -> bool {
        let compiled = self.kernel.as_ref().filter(|kernel| kernel.is_compiled());
        (self.name().into_iter().chain(compiled.map(Kernel::name)))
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

    /// The size of the launch: as recorded, where there is a recording.
    pub(crate) fn shape(&self) -> Shape {
        let (device, arch) = (&*self.device, self.device.arch());
        let recorded = self.recorded.as_ref().map(|row| {
            let held = row.workgroup.zip(row.resources(arch));
            Shape {
                grid: row.grid,
                workgroup: row.workgroup,
                occupancy: held.map(|(size, resources)| Occupancy::of(device, size, resources)),
            }
        });
        let described = || {
            let launch = *self.kernel.as_ref()?.program(arch).ok()?.launch();
            Some(Shape {
                grid: Some(launch.work_items()),
                workgroup: Some(launch.workgroup_size()),
                occupancy: Some(Occupancy::of_launch(device, &launch)),
            })
        };
        let recorded = recorded.filter(|shape| shape.grid.is_some());
        recorded.or_else(described).unwrap_or_default()
    }

    /// The work of the launch, for the timing equations.
    pub(crate) fn demand(&self) -> Result<Demand> {
        match (&self.kernel, &self.recorded) {
            (Some(kernel), _) => analyse(&*kernel.program(self.device.arch())?, &self.device),
            (None, Some(dispatch)) => dispatch.demand(&self.device),
            (None, None) => Err(Error::invalid("there is no kernel and no recording")),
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
