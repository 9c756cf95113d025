//! `wavecast compare`.

use super::engine::EngineFlags;
use super::flags::InputFlags;
use super::output::{Outcome, Output, tell};
use super::values::{assignment, each_once, percentage};
use crate::input::Options;
use crate::study::Contrast;
use clap::Args;
use std::path::PathBuf;

/// Compare two builds, descriptions or profiles, kernel by kernel
#[derive(Args)]
pub struct Compare {
    /// The baseline: anything that `predict` takes
    a: PathBuf,
    /// What to set beside it
    b: PathBuf,
    /// Exit with status 1 if any kernel's total time, or the whole run's, is more than this much longer in B
    #[arg(long, value_name = "PCT", value_parser = percentage, allow_negative_numbers = true)]
    max_slowdown: Option<f64>,
    /// Set a kernel parameter for A alone
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    before: Vec<(String, String)>,
    /// Set a kernel parameter for B alone
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    after: Vec<(String, String)>,
    #[command(flatten)]
    flags: InputFlags,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    output: Output,
}

impl Compare {
    pub fn run(self) -> Outcome {
        let options = self.flags.options()?;
        each_once("--before", &self.before)?;
        each_once("--after", &self.after)?;
        let set = |options: Options, (name, value): &(String, String)| options.param(name, value);
        let [before, after] =
            [&self.before, &self.after].map(|own| own.iter().fold(options.clone(), set));
        let contrast = Contrast::of(
            [(&self.a, &before), (&self.b, &after)],
            self.engine.engine()?,
        )?;
        self.output.print(&contrast)?;
        let failures = (self.max_slowdown).map_or(Vec::new(), |limit| contrast.failures(limit));
        failures.iter().for_each(|failure| tell("error", failure));
        Ok(u8::from(!failures.is_empty()))
    }
}
