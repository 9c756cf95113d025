//! `wavecast predict`.

use super::engine::{EngineFlags, needs_the_simulator};
use super::flags::InputFlags;
use super::output::{Outcome, Output, reserve, tell};
use crate::input::Workload;
use crate::study::{Engine, Forecast};
use crate::{Error, Result};
use clap::Args;
use std::path::{Path, PathBuf};

/// Predict time, counters, occupancy and the limiting unit, and say what would help
#[derive(Args)]
pub struct Predict {
    /// A shipped kernel's or library operator's name, a kernel description, HIP source, a compiled kernel, a launch file, a
    /// measurement table or a trace
    input: PathBuf,
    #[command(flatten)]
    flags: InputFlags,
    #[command(flatten)]
    engine: EngineFlags,
    /// Write what the simulated waves did when, for ui.perfetto.dev
    #[arg(long, value_name = "FILE.json")]
    timeline: Option<PathBuf>,
    /// List a compiled kernel's instructions with how often each runs and what it costs
    #[arg(long, conflicts_with_all = ["engine", "exact", "timeline", "launch"])]
    listing: bool,
    #[command(flatten)]
    output: Output,
}

impl Predict {
    pub fn run(self) -> Outcome {
        let timeline = reserve(self.timeline.as_deref())?;
        let workload = Workload::open(&self.input, &self.flags.options()?)?;
        if self.listing {
            return self.output.print(&workload.listing()?);
        }
        let engine = self.engine_for(&workload)?;
        let forecast = workload.with_advice().predict(engine)?;
        if let Some(file) = &timeline {
            write_timeline(&forecast, file.path()?)?;
        }
        self.output.print(&forecast)
    }

    fn engine_for(&self, workload: &Workload) -> Result<Engine> {
        let engine = self.engine.engine()?;
        engine.accept(workload)?;
        match (engine, &self.timeline, workload.jobs.len()) {
            (_, None, _) => Ok(engine),
            (Engine::Sim(options), _, 1) => Ok(Engine::Sim(options.timeline(true))),
            (Engine::Sim(_), _, launches) => Err(Error::Invalid(format!(
                "--timeline shows one launch, and {} holds {launches}",
                workload.name
            ))),
            _ => Err(needs_the_simulator("--timeline")),
        }
    }
}

fn write_timeline(forecast: &Forecast, path: &Path) -> Result<()> {
    let timeline = (forecast.rows.iter()).find_map(|row| {
        row.prediction
            .as_ref()?
            .simulation
            .as_ref()?
            .timeline
            .as_ref()
    });
    let timeline = timeline.ok_or_else(|| {
        Error::Invalid(format!(
            "there is no timeline: {}",
            forecast.warnings.join("; ")
        ))
    })?;
    crate::write_file(path, timeline.to_perfetto().as_bytes())?;
    tell("note", &format!("wrote {}", path.display()));
    Ok(())
}
