//! What a job comes to on its device: the size of its launch, and its work.

use crate::analytic::analyse;
use crate::hardware::Occupancy;
use crate::hardware::retries::with_failed_tries;
use crate::input::{Analyses, Basis, Job};
use crate::prediction::Prediction;
use crate::work::{Demand, Program, Tried};
use crate::{Error, Result};
use std::sync::Arc;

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
            let kernel = self.kernel.as_ref()?;
            let launch = match kernel.operator() {
                Some(operator) => operator.ok()?.demand(device).ok()?.launch,
                None => kernel.launch(arch)?,
            };
            Some(Shape {
                grid: Some(launch.work_items()),
                workgroup: Some(launch.workgroup_size()),
                occupancy: Some(Occupancy::of_launch(&device.structure(), &launch)),
            })
        };
        let recorded = recorded.filter(|shape| shape.grid.is_some());
        recorded.or_else(described).unwrap_or_default()
    }

    /// The work of the launch, for the timing equations.
    pub(crate) fn demand(&self) -> Result<Demand> {
        self.demand_among(None)
    }

    /// The same if it follows its like.
    fn repeated_demand(&self) -> Result<Demand> {
        match (&self.kernel, &self.recorded) {
            _ if self.program.is_some() => Err(Error::invalid("a launch file is not one launch")),
            (Some(kernel), _) => match kernel.operator() {
                Some(operator) => operator?.demand(&self.device),
                None => self.demand_with(kernel.program(self.device.arch())?, || true),
            },
            (None, Some(dispatch)) => dispatch.demand(&self.device),
            (None, None) => Err(Error::invalid("there is no kernel and no recording")),
        }
    }

    /// That of some streams, and what other data would make of it if they guess and it `is_still_wanted`.
    pub(super) fn demand_with(
        &self,
        program: Arc<dyn Program>,
        is_still_wanted: impl Fn() -> bool,
    ) -> Result<Demand> {
        let demand = self.demand_of(program.clone())?;
        let tried = (program.guesses().filter(|_| is_still_wanted())).map(|guesses| Tried {
            demands: (guesses.programs).map(|own| self.demand_of(own.ok()?).ok()),
            remedy: guesses.remedy,
        });
        Ok(Demand {
            tried: tried.map(Arc::new),
            ..demand
        })
    }

    fn demand_of(&self, program: Arc<dyn Program>) -> Result<Demand> {
        let seen = self.device.structure();
        analyse(&*with_failed_tries(program, &seen)?, &seen)
    }

    /// Its work, which is not analysed again if it is among those that are known.
    pub(crate) fn demand_among(&self, known: Option<&Analyses>) -> Result<Demand> {
        let demand = match known.zip(self.kernel.as_ref().filter(|own| !own.is_operator())) {
            Some((known, kernel)) => known.get_or(kernel, &self.device, || self.repeated_demand()),
            None => self.repeated_demand(),
        }?;
        Ok(match self.displaced() {
            displaced if displaced.is_empty() => demand,
            displaced => demand.after(&displaced),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Device;
    use crate::input::{Options, Workload};
    use crate::kernel::Call;

    /// Whether each variant after the first finds an analysis waiting.
    fn reuses(workload: &Workload, variants: &[(&str, &str)]) -> Vec<bool> {
        let known = Analyses::default();
        let is_reused = |&value| {
            let (job, mut is_known) = (&workload.at([value]).unwrap().jobs[0], true);
            let analyse = || {
                is_known = false;
                job.demand()
            };
            (known.get_or(job.kernel.as_ref().unwrap(), &job.device, analyse)).unwrap();
            is_known
        };
        variants.iter().map(is_reused).skip(1).collect()
    }

    #[test]
    fn an_analysis_holds_for_another_clock_but_not_for_another_cache_or_stride() {
        let options = Options::default().device(Device::shipped("mi210").unwrap());
        let copy = Workload::open("copy", &options).unwrap();
        let variants = [
            ("clock_mhz", "900"),
            ("clock_mhz", "800"),
            ("l2.channels", "8"),
            ("stride", "2"),
            ("stride", "2"),
        ];
        assert_eq!(reuses(&copy, &variants), [true, false, false, true]);
    }

    #[test]
    #[ignore = "needs clang-19"]
    fn it_holds_for_macros_that_give_the_same_code() {
        let options = Options::default().device(Device::shipped("mi210").unwrap());
        let options = options.compiler("clang-19").call(Call::new(64, 64));
        let source = "__attribute__((global)) void fill(int* all) { all[N / 2] = 0; }";
        let fill = Workload::of_text("fill.hip", source, &options).unwrap();
        assert_eq!(
            reuses(&fill, &[("N", "2"), ("N", "3"), ("N", "4")]),
            [true, false]
        );
    }
}
