//! `wavecast predict`.

use super::Outcome;
use super::flags::InputFlags;
use super::output::Output;
use clap::Args;
use std::path::PathBuf;
use wavecast::study::{Engine, Workload};

/// Predict time, counters, occupancy and the limiting unit
#[derive(Args)]
pub struct Predict {
    /// A shipped kernel's name, a kernel description, a measurement table or a trace
    input: PathBuf,
    #[command(flatten)]
    flags: InputFlags,
    #[command(flatten)]
    output: Output,
}

impl Predict {
    pub fn run(self) -> Outcome {
        let workload = Workload::open(&self.input, &self.flags.options()?)?;
        self.output.print(&workload.predict(Engine::Analytic)?)
    }
}
