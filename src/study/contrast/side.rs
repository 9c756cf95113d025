//! One input of a comparison, folded into a tally for each kernel.

use super::tally::Tally;
use crate::input::{Job, Workload};
use crate::study::Engine;
use crate::{Result, names};
use indexmap::IndexMap;
use indexmap::map::Entry;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// What the launches share that count as one kernel.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    /// As C++ writes it. Dispatches without a name count as one kernel.
    pub name: String,
    /// Of a measurement table's row, whose times do not add up with those of other rows.
    pub params: String,
    pub device: String,
}

impl Identity {
    /// With the name as it was recorded, since demangling it for each launch is slow.
    fn of(job: &Job) -> Self {
        let name = job.name().unwrap_or("(unnamed)").to_owned();
        let Some(kernel) = job.kernel.as_ref().filter(|_| job.is_experiment()) else {
            return Self {
                name,
                ..Self::default()
            };
        };
        let params = kernel.params().iter();
        let mut params = Vec::from_iter(params.map(|(name, value)| format!(" {name}={value}")));
        params.sort();
        Self {
            name,
            params: params.concat(),
            device: job.device.name().to_owned(),
        }
    }

    /// As a reader knows it.
    pub fn label(&self) -> String {
        names::readable(&self.name) + &self.params
    }
}

pub(super) type Kernels = IndexMap<Identity, Tally>;

/// What an input is, apart from its kernels.
pub(super) struct Input {
    pub name: String,
    pub is_a_run: bool,
    pub is_a_table: bool,
    pub has_recorded_times: bool,
    /// How many pairs of a rank and a GPU it has.
    pub gpus: usize,
    pub unread_files: usize,
    pub warnings: Vec<String>,
}

/// No launch is kept but each kernel's longest, so only one input is ever held in full.
pub(super) fn sum_up(workload: Workload, engine: Engine) -> Result<(Input, Kernels)> {
    engine.accept(&workload)?;
    let jobs = || workload.jobs.iter();
    let recorded = jobs().filter_map(|job| job.recorded.as_ref());
    let mut gpus = FxHashSet::default();
    recorded.for_each(|dispatch| _ = gpus.insert((&dispatch.rank, &dispatch.gpu)));
    let mut input = Input {
        name: workload.name.clone(),
        is_a_run: jobs().all(Job::is_in_a_run),
        is_a_table: jobs().all(Job::is_experiment),
        has_recorded_times: jobs().any(|job| job.measured.is_some()),
        gpus: gpus.len().max(1),
        unread_files: workload.unread_files,
        warnings: Vec::new(),
    };
    let mut as_recorded = Kernels::new();
    input.warnings = workload.predict_each(engine, |rows| {
        let launches = (rows.into_par_iter()).map(|row| (Identity::of(&row.job), Tally::of(row)));
        for (identity, launch) in launches.collect::<Vec<_>>() {
            add(&mut as_recorded, identity, launch);
        }
    })?;
    let mut kernels = Kernels::new();
    for (mut identity, tally) in as_recorded {
        identity.name = names::demangled(&identity.name).into_owned();
        add(&mut kernels, identity, tally);
    }
    Ok((input, kernels))
}

fn add(kernels: &mut Kernels, identity: Identity, launches: Tally) {
    match kernels.entry(identity) {
        Entry::Occupied(mut known) => *known.get_mut() += launches,
        Entry::Vacant(place) => _ = place.insert(launches),
    }
}
