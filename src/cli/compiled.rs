//! The flags of compiled kernels.

use super::source::SourceFlags;
use super::values::{assignment, each_once};
use crate::Result;
use crate::input::Options;
use crate::kernel::Call;
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct CompiledFlags {
    #[command(flatten)]
    call: CallFlags,
    /// Dynamic LDS for each workgroup
    #[arg(long, value_name = "BYTES", help_heading = "Compiled kernels")]
    lds: Option<String>,
}

impl CompiledFlags {
    pub fn apply(&self, options: Options) -> Result<Options> {
        self.call
            .apply(options, self.lds.iter().fold(Call::default(), Call::lds))
    }
}

/// All but `--lds`, which `what-if` takes as a change.
#[derive(Args)]
#[command(next_help_heading = "Compiled kernels")]
pub struct CallFlags {
    /// Work-items in the launch; like every number below, it may use the names of --param and --vary
    #[arg(long, value_name = "X[,Y,Z]")]
    grid: Option<String>,
    /// Work-items in a workgroup
    #[arg(long, value_name = "X[,Y,Z]")]
    workgroup: Option<String>,
    /// An argument, by position from 0 or by name, or a field as NAME.FIELD: a number, a struct's fields,
    /// +BYTES to offset a pointer, or FILE.npy or FILE.npz:NAME to give it contents
    #[arg(long, value_name = "POSITION=VALUE", value_parser = argument)]
    arg: Vec<(String, String)>,
    /// A Matrix Market file or SciPy's .npz, for csr.offsets, csr.indices, csr.values, csr.rows, csr.columns and csr.nonzeros
    #[arg(long, value_name = "FILE.mtx")]
    matrix: Option<PathBuf>,
    /// Change what is assumed about data: addresses, span, branches, trips, budget, or a load's line;
    /// addresses@LINE and span@LINE hold for one access
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    assume: Vec<(String, String)>,
    /// Predict a trace's dispatches from the kernels of this compiled file or source that have their names
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,
    #[command(flatten)]
    source: SourceFlags,
}

impl CallFlags {
    pub fn apply(&self, mut options: Options, mut call: Call) -> Result<Options> {
        each_once("--arg", &self.arg)?;
        each_once("--assume", &self.assume)?;
        call = self.grid.iter().fold(call, Call::grid);
        call = self.workgroup.iter().fold(call, Call::workgroup);
        call = self.matrix.iter().fold(call, Call::matrix);
        for (key, value) in &self.arg {
            call = call.named(key, value);
        }
        for (key, value) in &self.assume {
            call = call.assume(key, value);
        }
        for path in &self.with {
            options = options.with_file(path)?;
        }
        Ok(self.source.apply(options).call(call))
    }
}

fn argument(text: &str) -> std::result::Result<(String, String), &'static str> {
    assignment(text).map_err(
        |_| "write it as POSITION=VALUE, with the position counted from 0, or as NAME=VALUE",
    )
}
