//! Predictions beside measurements.

pub(super) mod counters;
mod engines;
mod score;

pub use counters::CounterErrors;
pub use engines::SideBySide;
pub(crate) use engines::{Agreement, Pair};
pub use score::Score;

use super::{Engine, Forecast};
use crate::input::{BUNDLED_CASES, Job, Options, Provenance, Workload};
use crate::{Error, Result};
use std::path::Path;

/// How well the model predicts some recordings.
///
/// ```
/// use wavecast::input::Options;
/// use wavecast::study::{Engine, Validation};
///
/// let validation = Validation::run(&["vcopy-mi100-counters"], &Options::default(), Engine::Analytic)?;
/// let errors = validation.score.model.unwrap();
/// println!("{} dispatches, {:.1}% off on average", errors.count, errors.mean_pct);
/// assert_eq!(errors.count, 3);
/// # Ok::<(), wavecast::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Validation {
    /// One for each input, in order.
    pub cases: Vec<Comparison>,
    /// The errors over all of them.
    pub score: Score,
    /// What the user should know. Where there are several inputs, each says which it is about.
    pub warnings: Vec<String>,
    /// Whether no input was named, so that its table is only an overview of the bundled cases.
    pub(crate) is_overview: bool,
}

/// One input's predictions, and their errors.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Comparison {
    /// The input as the user named it.
    pub name: String,
    /// What a case says of its recording.
    pub provenance: Provenance,
    /// Its rows.
    pub forecast: Forecast,
    /// The errors in time.
    pub score: Score,
    /// The errors in the counters that are both recorded and predicted.
    pub counters: Vec<CounterErrors>,
}

impl Validation {
    /// Validates each input: a case, a measurement table or a trace. With none it takes the bundled
    /// cases, or those of them that were recorded on the architecture of a chosen device.
    ///
    /// # Errors
    /// If an input cannot be opened, or holds no measurements.
    pub fn run(inputs: &[impl AsRef<Path>], options: &Options, engine: Engine) -> Result<Self> {
        Ok(Self {
            is_overview: inputs.is_empty(),
            ..Self::score(open_all(inputs, options)?, engine)?
        })
    }

    fn score(workloads: Vec<Workload>, engine: Engine) -> Result<Self> {
        if workloads
            .iter()
            .all(|workload| engine.accept(workload).is_err())
        {
            workloads
                .iter()
                .try_for_each(|workload| engine.accept(workload))?;
        }
        let compare = |workload| Comparison::new(workload, engine);
        let cases: Vec<_> = workloads.into_iter().map(compare).collect::<Result<_>>()?;
        Ok(Self::of(cases))
    }

    /// Sums up some comparisons.
    pub fn of(cases: Vec<Comparison>) -> Self {
        let mut warnings = Vec::new();
        for Comparison { name, forecast, .. } in &cases {
            warnings.extend(forecast.warnings.iter().map(|warning| {
                match cases.len() == 1 || warning.starts_with(name) {
                    true => warning.clone(),
                    false => format!("{name}: {warning}"),
                }
            }));
        }
        let score = match &cases[..] {
            [only] => only.score.clone(),
            _ => Score::of(cases.iter().map(|case| &case.forecast.rows[..])),
        };
        Self {
            cases,
            score,
            warnings,
            is_overview: false,
        }
    }

    /// Why each input fails a limit on its mean error: it is above it, or has no row to score.
    pub fn failures(&self, limit_pct: f64) -> Vec<String> {
        let failure = |Comparison { name, score, .. }: &Comparison| match score.model {
            None => Some(format!("{name}: no row has both a time and a prediction")),
            Some(errors) => (errors.mean_pct > limit_pct).then(|| {
                let mean = errors.mean_pct;
                format!("{name}: the mean error of {mean:.2}% is above the limit of {limit_pct}%")
            }),
        };
        // Among several inputs, one of which the engine can run nothing is not its failure.
        let can_run = |case: &&Comparison| {
            let Forecast { engine, rows, .. } = &case.forecast;
            rows.iter().any(|row| engine.can_run(&row.job))
        };
        self.cases
            .iter()
            .filter(can_run)
            .filter_map(failure)
            .collect()
    }
}

impl Comparison {
    /// Predicts a workload and scores it.
    ///
    /// # Errors
    /// If it holds no measurements, or a kernel or one of its parameters is not valid.
    pub fn new(workload: Workload, engine: Engine) -> Result<Self> {
        let (name, provenance) = (workload.name.clone(), workload.provenance.clone());
        let mut jobs = workload.jobs.iter();
        if jobs.all(|job| job.measured.is_none() && job.recorded.is_none()) {
            let cause = "holds no measurements: give a trace, a case or a table with a `time_ns` \
                         column, or use `wavecast predict`";
            return Err(Error::in_file(name, cause));
        }
        let forecast = workload.predict(engine)?;
        Ok(Self {
            score: Score::of([&forecast.rows[..]]),
            counters: counters::errors(&forecast.rows),
            name,
            provenance,
            forecast,
        })
    }
}

fn open_all(inputs: &[impl AsRef<Path>], options: &Options) -> Result<Vec<Workload>> {
    let inputs = match inputs {
        [] => bundled(options)?,
        _ => inputs.iter().map(AsRef::as_ref).collect(),
    };
    Workload::open_all(&inputs, options, |input| open(input, options))
}

/// Opens an input with the counters that will be compared. Most of them matter only for described
/// dispatches, and would crowd the memory of a long profile, so a file is read again if it has any.
fn open(input: &Path, options: &Options) -> Result<Workload> {
    let keeping = |wanted| {
        let reading = options.read().counters(wanted);
        Workload::recognise(input, &options.clone().reading(reading))
    };
    if input.is_file() || input.is_dir() {
        let workload = keeping(counters::is_outcome)?;
        let is_described = |job: &Job| job.kernel.is_some() && job.recorded.is_some();
        if !workload.jobs.iter().any(is_described) {
            return Ok(workload);
        }
    }
    keeping(counters::is_compared)
}

fn bundled(options: &Options) -> Result<Vec<&'static Path>> {
    let mut chosen = Vec::new();
    for name in BUNDLED_CASES {
        let jobs = || Ok(Workload::open(name, &Options::default())?.jobs);
        let fits = match &options.device {
            Some(device) => jobs()?.iter().all(|job| job.device.arch() == device.arch()),
            None => true,
        };
        let holds_kernel = match &options.kernel {
            Some(part) => jobs()?.iter().any(|job| job.is_named(part)),
            None => true,
        };
        chosen.extend((fits && holds_kernel).then_some(Path::new(name)));
    }
    if chosen.is_empty() {
        let cause = "no bundled case is of that device's architecture and holds that kernel; \
                     name an input";
        return Err(Error::invalid(cause));
    }
    Ok(chosen)
}
