//! The flags of compiled kernels.

use super::flags::assignment;
use clap::Args;
use std::path::PathBuf;
use wavecast::Result;
use wavecast::input::Options;
use wavecast::kernel::{Call, Compiled};

#[derive(Args)]
#[command(next_help_heading = "Compiled kernels")]
pub struct CompiledFlags {
    /// Work-items in the launch; like every number below, it may use the names of --param and --vary
    #[arg(long, value_name = "X[,Y,Z]")]
    grid: Option<String>,
    /// Work-items in a workgroup
    #[arg(long, value_name = "X[,Y,Z]")]
    workgroup: Option<String>,
    /// An argument, counted from 0: a number, a struct's fields, or +BYTES to offset a pointer
    #[arg(long, value_name = "POSITION=VALUE", value_parser = argument)]
    arg: Vec<(usize, String)>,
    /// Dynamic LDS for each workgroup
    #[arg(long, value_name = "BYTES")]
    lds: Option<String>,
    /// Change what is assumed about data: addresses, span, branches, trips, budget, or a load's line
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    assume: Vec<(String, String)>,
    /// Predict a trace's dispatches from the kernels of this file that have their names
    #[arg(long, value_name = "FILE.s")]
    with: Vec<PathBuf>,
    #[command(flatten)]
    _rest: Rest,
}

/// Ends the heading, which would otherwise take in the flags of the command that follow.
#[derive(Args)]
#[command(next_help_heading = None::<&str>)]
struct Rest;

impl CompiledFlags {
    pub fn apply(&self, mut options: Options) -> Result<Options> {
        let mut call = self.grid.iter().fold(Call::default(), Call::grid);
        call = self.workgroup.iter().fold(call, Call::workgroup);
        call = self.lds.iter().fold(call, Call::lds);
        for (position, value) in &self.arg {
            call = call.arg(*position, value);
        }
        for (key, value) in &self.assume {
            call = call.assume(key, value);
        }
        for path in &self.with {
            options = options.with(Compiled::load(path)?);
        }
        Ok(options.call(call))
    }
}

fn argument(text: &str) -> std::result::Result<(usize, String), &'static str> {
    let form = "write it as POSITION=VALUE, with the position counted from 0";
    let (position, value) = assignment(text).map_err(|_| form)?;
    Ok((position.parse().map_err(|_| form)?, value))
}
