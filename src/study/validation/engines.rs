//! The two engines on the same recordings.

use super::open::open_all;
use super::{Comparison, Validation};
use crate::input::Options;
use crate::statistics::{Errors, error_pct};
use crate::study::{Engine, Row};
use crate::{Result, sim};
use std::path::Path;

/// Both engines' validations. They hold the same cases and rows, in the same order.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SideBySide {
    /// The analytic engine's.
    pub analytic: Validation,
    /// The simulator's, which has no prediction for a row without addresses.
    pub sim: Validation,
    /// What the user should know; those that only the simulator gives say so.
    pub warnings: Vec<String>,
}

/// One launch, as the analytic engine and the simulator answer it.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub case: &'a str,
    pub analytic: &'a Row,
    pub sim: &'a Row,
}

impl Pair<'_> {
    /// (simulated − analytic) / analytic, in percent.
    pub fn difference_pct(self) -> Option<f64> {
        error_pct(self.sim.predicted()?.0, self.analytic.predicted()?.0)
    }
}

/// The errors over the rows that both engines answer.
#[derive(serde::Serialize)]
pub(crate) struct Agreement {
    pub analytic: Option<Errors>,
    pub sim: Option<Errors>,
    /// How far the simulator is from the analytic engine.
    pub difference: Option<Errors>,
}

impl Agreement {
    pub fn of<'a>(pairs: impl Iterator<Item = Pair<'a>> + Clone) -> Self {
        let both = pairs.filter(|pair| pair.difference_pct().is_some());
        Self {
            analytic: Errors::of(both.clone().filter_map(|pair| pair.analytic.error_pct())),
            sim: Errors::of(both.clone().filter_map(|pair| pair.sim.error_pct())),
            difference: Errors::of(both.filter_map(Pair::difference_pct)),
        }
    }
}

impl SideBySide {
    /// Validates each input with both engines; see [`Validation::run`].
    ///
    /// # Errors
    /// If an input cannot be opened or holds no measurements, or none has any addresses.
    pub fn run(inputs: &[impl AsRef<Path>], options: &Options, how: sim::Options) -> Result<Self> {
        let workloads = open_all(inputs, options)?;
        let sim = Validation::score(workloads.clone(), Engine::Sim(how))?;
        let analytic = Validation::score(workloads, Engine::Analytic)?;
        let further = (sim.warnings.iter()).filter(|warning| !analytic.warnings.contains(warning));
        let further = further.map(|warning| format!("simulator: {warning}"));
        Ok(Self {
            warnings: analytic.warnings.iter().cloned().chain(further).collect(),
            analytic,
            sim,
        })
    }

    /// Why each input fails a limit on its mean error, with either engine.
    pub fn failures(&self, limit_pct: f64) -> Vec<String> {
        let engines = [("analytic", &self.analytic), ("simulator", &self.sim)];
        let failures = engines.map(|(engine, validation)| {
            let failures = validation.failures(limit_pct).into_iter();
            failures.map(move |failure| format!("{engine}: {failure}"))
        });
        failures.into_iter().flatten().collect()
    }

    /// Each case's name and rows.
    pub(crate) fn cases(
        &self,
    ) -> impl Iterator<Item = (&str, impl Iterator<Item = Pair<'_>> + Clone)> + Clone {
        let cases = self.analytic.cases.iter().zip(&self.sim.cases);
        cases.map(|(Comparison { name, forecast, .. }, simulated)| {
            let rows = forecast.rows.iter().zip(&simulated.forecast.rows);
            let pair = |(analytic, sim)| Pair {
                case: name,
                analytic,
                sim,
            };
            (&**name, rows.map(pair))
        })
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = Pair<'_>> + Clone {
        self.cases().flat_map(|(_, pairs)| pairs)
    }
}
