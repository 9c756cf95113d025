//! Results to stdout; warnings and progress to stderr.

use crate::Destination;
use crate::report::{Format, Printable};
use clap::Args;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::io::{BufWriter, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// Work that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

/// Writes a message to stderr. If that fails there is nowhere left to say so.
pub fn tell(kind: &str, message: &str) {
    let lines: Vec<_> = message.lines().map(crate::report::plain).collect();
    let _ = writeln!(std::io::stderr(), "{kind}: {}", lines.join("\n"));
}

/// A command's exit status, or why it could not run.
pub type Outcome = Result<u8, Box<dyn std::error::Error>>;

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
        remark(result);
        let mut out = BufWriter::new(std::io::stdout().lock());
        ended((result.print(self.format(), &mut out)).and_then(|()| out.flush()))
    }
}

/// Tells a result's notes and warnings.
pub fn remark(result: &impl Printable) {
    result.notes().iter().for_each(|note| tell("note", note));
    for warning in result.warnings() {
        tell("warning", warning);
    }
}

/// The outcome of printing. A reader that has gone away has all that it wants.
pub fn ended(printed: std::io::Result<()>) -> Outcome {
    match printed {
        Err(fault) if fault.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {fault}").into())
        }
        _ => Ok(0),
    }
}

/// Reserves the file that a flag names, if any. It comes before the inputs, which may not be it.
pub fn reserve(path: Option<&Path>) -> crate::Result<Option<Destination>> {
    path.map(Destination::reserve).transpose()
}

/// Shows how much of a total is done, on a terminal only. The bar goes when all is done, and comes
/// back if more is reported.
pub fn progress(task: &'static str) -> impl Fn(u64, u64) + Send + Sync + 'static {
    let shown = Mutex::new(None::<ProgressBar>);
    move |done, total| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        shown.take_if(|bar| done >= total || bar.length() != Some(total));
        if done < total {
            shown
                .get_or_insert_with(|| new_bar(task, total))
                .set_position(done);
        }
    }
}

/// A task of one step has no share to show, so it shows the time that it has taken.
fn new_bar(task: &'static str, total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(match total {
        1 => "{msg} {spinner} {elapsed}",
        _ => "{msg} {wide_bar} {percent}% {elapsed}",
    });
    let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden())
        .with_style(style.expect("the template is valid"))
        .with_message(task)
        .with_finish(ProgressFinish::AndClear);
    if std::io::stderr().is_terminal() {
        let waiting = bar.downgrade();
        std::thread::spawn(move || {
            std::thread::sleep(PATIENCE);
            if let Some(bar) = waiting.upgrade() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(TICK);
            }
        });
    }
    bar
}
