//! The command line: flags in, a few library calls, text out.

mod calibrate;
mod catalog;
mod compare;
mod compiled;
mod counters;
mod engine;
mod flags;
mod inspect;
mod occupancy;
mod output;
mod predict;
mod run;
mod source;
mod sweep;
mod validate;
mod values;
mod what_if;

use clap::{Parser, Subcommand};
use output::tell;
use std::ffi::OsString;

/// The exit status for bad usage or input, as clap has it too.
const BAD_INPUT: u8 = 2;

/// Predicts kernel times and hardware counters on AMD Instinct GPUs, without the GPU
#[derive(Parser)]
#[command(name = "wavecast", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Predict(predict::Predict),
    Run(run::Run),
    Validate(validate::Validate),
    Sweep(sweep::Sweep),
    Compare(compare::Compare),
    WhatIf(what_if::WhatIf),
    Calibrate(calibrate::Calibrate),
    Occupancy(occupancy::Occupancy),
    Inspect(inspect::Inspect),
    Counters(counters::Counters),
    Devices(catalog::Devices),
    Kernels(catalog::Kernels),
}

/// Runs the `wavecast` command, whose name is the first argument, and gives its exit status. It ends
/// the process itself after `--help` or bad usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let outcome = match Cli::parse_from(arguments).command {
        Command::Predict(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Validate(command) => command.run(),
        Command::Compare(command) => command.run(),
        Command::WhatIf(command) => command.run(),
        Command::Calibrate(command) => command.run(),
        Command::Occupancy(command) => command.run(),
        Command::Inspect(command) => command.run(),
        Command::Counters(command) => command.run(),
        Command::Devices(command) => command.run(),
        Command::Kernels(command) => command.run(),
        Command::Sweep(command) => command.run(),
    };
    outcome.unwrap_or_else(|fault| {
        tell("error", &fault.to_string());
        BAD_INPUT
    })
}
