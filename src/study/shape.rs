//! What a job comes to on its device: the size of its launch, and its work.

use crate::analytic::analyse;
use crate::hardware::Occupancy;
use crate::hardware::retries::with_failed_tries;
use crate::input::{Analyses, Basis, Job};
use crate::prediction::Prediction;
use crate::work::Demand;
use crate::{Error, Result};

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
            let launch = self.kernel.as_ref()?.launch(arch)?;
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
            (Some(kernel), _) => {
                let program = kernel.program(self.device.arch())?;
                analyse(&*with_failed_tries(program, &self.device)?, &self.device)
            }
            (None, Some(dispatch)) => dispatch.demand(&self.device),
            (None, None) => Err(Error::invalid("there is no kernel and no recording")),
        }
    }

    /// The same, unless it is among those that are known.
    pub(crate) fn demand_among(&self, known: Option<&Analyses>) -> Result<Demand> {
        match known.zip(self.kernel.as_ref()) {
            Some((known, kernel)) => known.get_or(kernel, &self.device, || self.demand()),
            None => self.demand(),
        }
    }
}
