//! `wavecast validate`.

use super::engine::EngineFlags;
use super::flags::InputFlags;
use super::output::{Outcome, Output, reserve, tell};
use super::values::{html_file, percentage};
use crate::Destination;
use crate::report::Printable;
use crate::study::{SideBySide, Validation};
use clap::Args;
use std::path::PathBuf;

/// Compare predictions with measurements; with no input, those of the bundled cases
#[derive(Args)]
pub struct Validate {
    /// Traces, measurement tables, case files or names of bundled cases
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "FILE.html", value_parser = html_file)]
    report: Option<PathBuf>,
    /// Exit with status 1 if any input's mean error is above this
    #[arg(long, value_name = "PCT", value_parser = percentage, allow_negative_numbers = true)]
    max_error: Option<f64>,
    #[command(flatten)]
    flags: InputFlags,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    output: Output,
}

impl Validate {
    pub fn run(self) -> Outcome {
        let report = reserve(self.report.as_deref())?;
        let options = self.flags.options()?;
        if let Some(simulation) = self.engine.both() {
            let both = SideBySide::run(&self.inputs, &options, simulation)?;
            return self.deliver(&both, report, SideBySide::to_html, SideBySide::failures);
        }
        let validation = Validation::run(&self.inputs, &options, self.engine.engine()?)?;
        self.deliver(
            &validation,
            report,
            Validation::to_html,
            Validation::failures,
        )
    }

    fn deliver<T: Printable>(
        &self,
        validation: &T,
        report: Option<Destination>,
        to_html: fn(&T) -> String,
        failures: fn(&T, f64) -> Vec<String>,
    ) -> Outcome {
        if let Some(file) = report {
            crate::write_file(file.path()?, to_html(validation).as_bytes())?;
        }
        self.output.print(validation)?;
        if let Some(path) = &self.report {
            tell("note", &format!("wrote {}", path.display()));
        }
        let failures = (self.max_error).map_or(Vec::new(), |limit| failures(validation, limit));
        failures.iter().for_each(|failure| tell("error", failure));
        Ok(u8::from(!failures.is_empty()))
    }
}
