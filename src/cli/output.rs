//! Results to stdout; warnings and progress to stderr.

use super::{Outcome, tell};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{BufWriter, ErrorKind, Write};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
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
        result.notes().iter().for_each(|note| tell("note", note));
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

/// Shows how much of a total is done, on a terminal only. The bar goes when all is done, and comes
/// back if more is reported.
pub fn progress(task: &'static str) -> impl Fn(u64, u64) + Send + Sync + 'static {
    let new_bar = move |total| {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%");
        ProgressBar::new(total)
            .with_style(style.expect("the template is valid"))
            .with_message(task)
            .with_finish(ProgressFinish::AndClear)
    };
    let shown = Mutex::new(None::<ProgressBar>);
    move |done, total| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        shown.take_if(|bar| done >= total || bar.length() != Some(total));
        if done < total {
            shown
                .get_or_insert_with(|| new_bar(total))
                .set_position(done);
        }
    }
}
