//! Predictions beside measurements.

pub(crate) mod channels;
mod counters;
#[cfg(feature = "charts")]
pub(crate) mod diagnosis;
mod engines;
mod open;
pub(crate) mod readings;
mod sample;
mod score;
pub(crate) mod scored;
mod stalls;
pub(crate) mod worst;

pub use counters::CounterErrors;
pub use engines::SideBySide;
pub(crate) use engines::{Agreement, Pair};
pub use score::Score;
pub use stalls::StallErrors;

use super::{Engine, Forecast};
use crate::input::{Options, Provenance, Workload};
use crate::{Error, Result};
use open::open_all;
use readings::Readings;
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
    /// The errors in counters, over all of them.
    pub counters: Vec<CounterErrors>,
    /// The errors in the shares of a wave's life, over all of them.
    pub stalls: Vec<StallErrors>,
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
    /// The errors in the shares of a wave's life that are both recorded and predicted.
    pub stalls: Vec<StallErrors>,
    pub(crate) readings: Readings,
}

impl Validation {
    /// Validates each input: a case, a measurement table or a trace. With none it takes the bundled
    /// cases, or those of them that were recorded on the architecture of a chosen device. Such a
    /// device serves the inputs of its architecture and those that name no card; others keep their own.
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
        let readings = Readings::joined(cases.iter().map(|case| &case.readings));
        Self {
            counters: readings.counter_errors(),
            stalls: readings.stall_errors(),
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
        let readings = Readings::of(&forecast.rows);
        Ok(Self {
            score: Score::of([&forecast.rows[..]]),
            counters: readings.counter_errors(),
            stalls: readings.stall_errors(),
            readings,
            name,
            provenance,
            forecast,
        })
    }
}
