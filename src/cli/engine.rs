//! The flags that choose an engine.

use crate::study::Engine;
use crate::{Error, Result, sim};
use clap::{Args, ValueEnum};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Choice {
    /// Address analysis and timing equations
    Analytic,
    /// The event-driven simulator
    Sim,
    /// The two side by side, in `validate`
    Both,
}

#[derive(Args)]
pub struct EngineFlags {
    /// How launches are timed
    #[arg(long, value_enum, default_value = "analytic", ignore_case = true)]
    engine: Choice,
    /// Simulate every workgroup and iteration, and extrapolate nothing
    #[arg(long)]
    exact: bool,
}

impl EngineFlags {
    pub fn engine(&self) -> Result<Engine> {
        match self.engine {
            Choice::Analytic if self.exact => Err(needs_the_simulator("--exact")),
            Choice::Analytic => Ok(Engine::Analytic),
            Choice::Sim => Ok(Engine::Sim(self.simulation())),
            Choice::Both => Err(Error::Invalid(
                "--engine both applies only to `wavecast validate`".into(),
            )),
        }
    }

    /// How to simulate, if both engines are asked for.
    pub fn both(&self) -> Option<sim::Options> {
        (self.engine == Choice::Both).then(|| self.simulation())
    }

    fn simulation(&self) -> sim::Options {
        sim::Options::default().exact(self.exact)
    }
}

pub fn needs_the_simulator(flag: &str) -> Error {
    Error::Invalid(format!(
        "{flag} applies only to the simulator; add --engine sim"
    ))
}
