//! The studies. A dictionary holds the keywords that only one of them takes.

use crate::call::{InvalidInput, detached, exception};
use crate::device::Named;
use crate::options::Options;
use crate::results::{self, Document, Report};
use crate::values::{self, Settings, Text};
use crate::workload::Workload;
use pyo3::prelude::*;
use std::ffi::OsString;
use std::path::PathBuf;
use wavecast::sim;
use wavecast::study::{self, Axis, Calibrator, Contrast, Run, SideBySide, Validation, WhatIf};

/// The values of an axis: as the command line spells them, or one by one.
#[derive(FromPyObject)]
enum Values {
    Spelt(String),
    Listed(Vec<Text>),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Grid {
    vary: Vec<(String, Values)>,
    conditions: Vec<String>,
    best: Option<usize>,
    cost: Option<String>,
    measured: Option<PathBuf>,
}

#[pyfunction]
pub fn sweep(
    py: Python<'_>,
    workload: &Workload,
    grid: Grid,
    engine: &str,
    exact: bool,
) -> PyResult<Py<results::Sweep>> {
    let engine = values::engine(engine, exact)?;
    let axis = |(name, values): (String, Values)| match values {
        Values::Spelt(text) => format!("{name}={text}").parse(),
        Values::Listed(values) => Ok(Axis::new(&name, values.into_iter().map(|value| value.0))),
    };
    let result = detached(py, || {
        let axes: wavecast::Result<Vec<_>> = grid.vary.into_iter().map(axis).collect();
        let mut sweep = study::Sweep::over(axes?)?.engine(engine);
        sweep = grid.conditions.iter().fold(sweep, study::Sweep::only_where);
        sweep = grid.best.into_iter().fold(sweep, study::Sweep::best);
        sweep = grid.cost.iter().fold(sweep, study::Sweep::cost);
        sweep = grid.measured.iter().fold(sweep, study::Sweep::measured);
        sweep.run(workload.0.clone())
    })?;
    results::Sweep::of(py, result)
}

#[pyfunction]
pub fn prune(
    py: Python<'_>,
    variants: Vec<Py<Workload>>,
    keep: i64,
    engine: &str,
) -> PyResult<Vec<usize>> {
    let keep = usize::try_from(keep).map_err(|_| InvalidInput::new_err("`keep` is negative"))?;
    let engine = values::engine(engine, false)?;
    let variants = variants.iter().map(|variant| variant.get().0.clone());
    detached(py, || study::prune(variants.collect(), keep, engine))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Change {
    to: Option<Named>,
    set: Settings,
    vgprs: Option<u32>,
    agprs: Option<u32>,
    lds_bytes: Option<u32>,
}

#[pyfunction]
pub fn what_if(py: Python<'_>, run: &Workload, asked: Change) -> PyResult<Py<Report>> {
    let mut change = study::Change::default();
    change = (asked.to.into_iter()).fold(change, |change, device| change.to(device.0));
    change = (asked.set.0.iter()).fold(change, |change, (key, value)| change.set(key, value));
    change = asked.vgprs.into_iter().fold(change, study::Change::vgprs);
    change = asked.agprs.into_iter().fold(change, study::Change::agprs);
    change = (asked.lds_bytes.into_iter()).fold(change, study::Change::lds_bytes);
    let answer = detached(py, || Run::new(run.0.clone())?.what_if(&change))?;
    Report::of(py, answer, WhatIf::to_html)
}

#[pyfunction]
pub fn validate(
    py: Python<'_>,
    inputs: Vec<PathBuf>,
    options: &Options,
    engine: &str,
    exact: bool,
) -> PyResult<Py<Report>> {
    if engine == "both" {
        let simulation = sim::Options::default().exact(exact);
        let both = detached(py, || SideBySide::run(&inputs, &options.0, simulation))?;
        return Report::of(py, both, SideBySide::to_html);
    }
    let engine = values::engine(engine, exact)?;
    let validation = detached(py, || Validation::run(&inputs, &options.0, engine))?;
    Report::of(py, validation, Validation::to_html)
}

#[pyfunction]
pub fn compare(
    py: Python<'_>,
    inputs: [(PathBuf, Py<Options>); 2],
    engine: &str,
    exact: bool,
) -> PyResult<Document> {
    let engine = values::engine(engine, exact)?;
    let inputs = (inputs.each_ref()).map(|(path, options)| (path.as_path(), &options.get().0));
    detached(py, || Contrast::of(inputs, engine)).map(Document::of)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Fit {
    name: String,
    keys: Option<Vec<String>>,
    quick: bool,
    seed: u64,
}

#[pyfunction]
pub fn calibrate(
    py: Python<'_>,
    inputs: Vec<PathBuf>,
    options: &Options,
    fit: Fit,
    engine: &str,
) -> PyResult<Py<results::Calibration>> {
    let engine = values::engine(engine, false)?;
    let calibration = detached(py, || {
        let calibrator = Calibrator::open(&inputs, &options.0)?.name(&fit.name);
        let calibrator = fit.keys.into_iter().fold(calibrator, Calibrator::keys);
        (calibrator.engine(engine).quick(fit.quick).seed(fit.seed)).run()
    })?;
    results::Calibration::of(py, calibration)
}

#[pyfunction]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub fn run(
    py: Python<'_>,
    command: Vec<OsString>,
    options: &Options,
    execute: bool,
    record: Option<PathBuf>,
) -> PyResult<(Py<Report>, u8, Vec<String>)> {
    let profile = detached(py, || {
        let application = study::Application::new(command).execute(execute);
        let profile = (record
            .into_iter()
            .fold(application, study::Application::record))
        .run(&options.0)?;
        match profile.ending {
            study::Ending::Refused(cause) => Err(cause),
            _ => Ok(profile),
        }
    })?;
    let (status, errors) = (profile.status(), profile.errors());
    Ok((
        Report::of(py, profile, study::Profile::to_html)?,
        status,
        errors,
    ))
}

#[pyfunction]
#[pyo3(signature = (*_arguments))]
#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
pub fn run(_arguments: &Bound<'_, pyo3::types::PyTuple>) -> PyResult<()> {
    Err(InvalidInput::new_err("`run` needs Linux on x86-64"))
}

/// Those that this process may use.
#[pyfunction]
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

#[pyfunction]
pub fn write_file(path: PathBuf, text: &str) -> PyResult<()> {
    wavecast::write_file(path, text.as_bytes()).map_err(exception)
}

#[pyfunction]
pub fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| wavecast::cli::run(arguments))
}
