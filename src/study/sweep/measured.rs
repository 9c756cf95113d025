//! Recordings beside a sweep: the rows of a measurement table that differ from its launch only in
//! what is varied.

use super::grid::{Grid, Target, only_kernel};
use crate::device::{Device, Value};
use crate::input::{Job, Kernel, Options, Workload};
use crate::statistics::median;
use crate::study::Engine;
use crate::units::{Bytes, Nanoseconds};
use crate::{Error, Result};
use indexmap::IndexMap;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

/// The one device key that a table can hold.
const CLOCK: &str = "clock_mhz";

/// A recorded launch, placed in a sweep.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// Its value of each variable, which need not be one that the sweep holds.
    pub values: Vec<Value>,
    /// The recorded time.
    pub time: Nanoseconds,
    /// Bytes that its work-items load and store.
    pub useful: Option<Bytes>,
}

/// Names and values in which a row differs from the swept launch.
type Differences = Vec<(String, String)>;

/// Chooses the rows that are most like the swept launch, and makes that launch the same as theirs.
pub(super) fn overlay(
    table: &Path,
    grid: &Grid<'_>,
    workload: &mut Workload,
) -> Result<Vec<Measurement>> {
    // The launches of a launch file all take its parameters, and its rows go by its name.
    let listed = workload
        .jobs
        .last()
        .filter(|job| job.is_listed && !workload.is_mix());
    let Some(kernel) = listed
        .map_or(only_kernel(workload), |job| job.kernel.as_ref())
        .cloned()
    else {
        let cause = "measurements go with the sweep of one kernel or a launch file, not of a trace or a mix";
        return Err(Error::in_file(table, cause));
    };
    if grid.devices().is_some() {
        return Err(Error::in_file(
            table,
            "measurements go with the sweep of one device",
        ));
    }
    let name = match Path::new(&workload.name)
        .file_stem()
        .filter(|_| listed.is_some())
    {
        Some(file) => file.display().to_string(),
        None => kernel.name().to_owned(),
    };
    let base = &workload.jobs[0];
    let mut options = Options::default().device(Device::clone(&base.device));
    options.build.compiler = kernel.compiler();
    let rows = Workload::recognise(table, &options)?.jobs;
    let mut groups = IndexMap::<Differences, Vec<(&Job, Vec<Value>)>>::new();
    for row in rows.iter().filter(|row| row.name() == Some(&name)) {
        if let Some((differences, values)) = compare(row, &kernel, &base.device, grid)? {
            groups.entry(differences).or_default().push((row, values));
        }
    }
    let nearest =
        (groups.into_iter()).min_by_key(|(other, rows)| (other.len(), Reverse(rows.len())));
    let Some((differences, rows)) = nearest else {
        let device = base.device.name();
        let cause = format!("no row has a time for `{name}` on {device} with the values set");
        return Err(Error::in_file(table, cause));
    };
    for job in &mut workload.jobs {
        adopt(job, &differences)?;
    }
    if !differences.is_empty() {
        let settings = differences.iter().map(|(name, to)| format!("{name}={to}"));
        workload.warnings.push(format!(
            "the sweep uses {}, to match the rows of {}",
            settings.collect::<Vec<_>>().join(", "),
            table.display()
        ));
    }
    Ok(rows.into_par_iter().filter_map(measurement).collect())
}

/// How a row differs from the swept launch, and where it lies in the sweep. `None` if it has no
/// time, or goes against what the user set.
fn compare(
    row: &Job,
    kernel: &Kernel,
    device: &Device,
    grid: &Grid<'_>,
) -> Result<Option<(Differences, Vec<Value>)>> {
    let Some(recorded) = row.kernel.as_ref().filter(|_| row.measured.is_some()) else {
        return Ok(None);
    };
    let theirs = (recorded.values(device.arch())).map_err(|fault| row.locate(fault))?;
    let (mut values, mut moved) = (Vec::new(), kernel.clone());
    for (axis, target) in grid.axes.iter().zip(&grid.targets) {
        values.push(match (target, theirs.get(axis.name())) {
            (Target::Key(key), _) => key.value(&row.device),
            (_, Some(value)) => {
                moved = moved.with(axis.name(), value);
                value.clone()
            }
            (_, None) => return Ok(None),
        });
    }
    let Ok(ours) = moved.values(device.arch()) else {
        return Ok(None);
    };
    let mut differences: Differences = (theirs.into_iter())
        .filter(|(name, value)| ours.get(name) != Some(value))
        .map(|(name, value)| (name, value.to_string()))
        .collect();
    let clock_varies = grid.keys().any(|key| key.name == CLOCK);
    if row.device.chip.clock != device.chip.clock && !clock_varies {
        differences.push((CLOCK.to_owned(), row.device.chip.clock.0.to_string()));
    }
    let is_set = |name: &str| {
        kernel.params().iter().any(|(set, _)| set == name)
            || device.overridden_keys().any(|key| key.name == name)
    };
    let agrees = !differences.iter().any(|(name, _)| is_set(name));
    Ok(agrees.then_some((differences, values)))
}

fn adopt(job: &mut Job, differences: &Differences) -> Result<()> {
    for (name, value) in differences {
        match name.as_str() {
            CLOCK => Arc::make_mut(&mut job.device).set(name, value)?,
            _ => job.kernel = job.kernel.take().map(|kernel| kernel.with(name, value)),
        }
    }
    Ok(())
}

fn measurement((row, values): (&Job, Vec<Value>)) -> Option<Measurement> {
    let prediction = Engine::Analytic.predict(row).ok();
    Some(Measurement {
        values,
        time: row.measured?,
        useful: prediction.and_then(|prediction| prediction.useful_bytes()),
    })
}

/// The median of the measurements that fall on each combination of values.
pub(super) struct Medians(IndexMap<Vec<String>, Vec<f64>>);

impl Medians {
    pub fn of(measurements: &[Measurement]) -> Self {
        let mut times = IndexMap::<_, Vec<f64>>::new();
        for Measurement { values, time, .. } in measurements {
            times.entry(Self::key(values)).or_default().push(time.0);
        }
        Self(times)
    }

    pub fn at(&self, values: &[Value]) -> Option<Nanoseconds> {
        median(self.0.get(&Self::key(values))?.iter().copied()).map(Nanoseconds)
    }

    fn key(values: &[Value]) -> Vec<String> {
        values.iter().map(Value::to_string).collect()
    }
}
