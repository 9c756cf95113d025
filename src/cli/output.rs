//! Results to stdout; warnings and progress to stderr.

use super::{Outcome, tell};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{BufWriter, ErrorKind, Write};
use std::process::ExitCode;
use wavecast::report::{Format, Printable};

#[derive(Args)]
pub struct Output {
    /// Print one JSON object
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print the JSON rows as CSV
    #[arg(long)]
    csv: bool,
}

impl Output {
    pub fn format(&self) -> Format {
        match (self.json, self.csv) {
            (true, _) => Format::Json,
            (_, true) => Format::Csv,
            _ => Format::Table,
        }
    }

    pub fn print(&self, result: &impl Printable) -> Outcome {
        for warning in result.warnings() {
            tell("warning", warning);
        }
        let mut out = BufWriter::new(std::io::stdout().lock());
        match result
            .print(self.format(), &mut out)
            .and_then(|()| out.flush())
        {
            Err(fault) if fault.kind() != ErrorKind::BrokenPipe => {
                Err(format!("cannot write the output: {fault}").into())
            }
            _ => Ok(ExitCode::SUCCESS),
        }
    }
}

/// Shows how much of a total is done, on a terminal only, and clears itself when dropped.
pub fn progress(task: &'static str) -> impl Fn(u64, u64) + Send + Sync + 'static {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%");
    let bar = ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_message(task)
        .with_finish(ProgressFinish::AndClear);
    move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    }
}
