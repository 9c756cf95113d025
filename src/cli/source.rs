//! The flags of HIP source.

use crate::input::Options;
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
#[command(next_help_heading = "HIP source")]
pub struct SourceFlags {
    /// Define a macro; a name given to --param or --vary is one too
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Look for headers in this folder
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Compile with this program, and not with the first hipcc or clang that knows the target
    #[arg(long, value_name = "PATH")]
    compiler: Option<PathBuf>,
    /// Give the compiler one more argument, such as -munsafe-fp-atomics
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    compiler_flag: Vec<String>,
    #[command(flatten)]
    _rest: Rest,
}

/// Ends the heading, which would otherwise take in the flags of the command that follow.
#[derive(Args)]
#[command(next_help_heading = None::<&str>)]
struct Rest;

impl SourceFlags {
    pub fn apply(&self, mut options: Options) -> Options {
        for definition in &self.define {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            options = options.define(name.trim(), value);
        }
        options = self.include.iter().fold(options, Options::include);
        options = self.compiler.iter().fold(options, Options::compiler);
        self.compiler_flag
            .iter()
            .fold(options, Options::compiler_flag)
    }
}
