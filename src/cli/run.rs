//! `wavecast run`.

use super::flags::DeviceFlags;
use super::output::Outcome;
use clap::Args;
use std::ffi::OsString;
use std::path::PathBuf;

/// Run an unmodified HIP program with no GPU, and predict each of its launches
#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    device: DeviceFlags,
    /// Write the JSON, with a row for each launch
    #[arg(long, value_name = "FILE.json")]
    output: Option<PathBuf>,
    /// Write a page that needs no other file
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Leave a launch file there, for `predict`, `sweep`, `what-if` and `compare`
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Predict the kernels without running them; the program's own results are then void
    #[arg(long)]
    no_execute: bool,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

#[cfg(not(runs_programs))]
impl Run {
    pub fn run(self) -> Outcome {
        Err("`wavecast run` needs Linux on x86-64, as the programs that hipcc builds do".into())
    }
}

#[cfg(runs_programs)]
mod supported {
    use super::{Outcome, Run};
    use crate::cli::output::{remark, reserve, tell};
    use crate::report::{Format, Printable};
    use crate::study::{Application, Profile, Progress};
    use crate::{Result, files, interruptible};
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::flag;
    use std::io::Write;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use std::time::Duration;

    /// After so long, another signal ends wavecast at once. `timeout` sends two in a row, and means one.
    const SECOND_SIGNAL: Duration = Duration::from_millis(500);

    impl Run {
        pub fn run(self) -> Outcome {
            let (output, report) = (
                reserve(self.output.as_deref())?,
                reserve(self.report.as_deref())?,
            );
            let profile = self.profile()?;
            // The program has stdout to itself.
            remark(&profile);
            let mut summary = Vec::new();
            profile.print(Format::Table, &mut summary)?;
            _ = std::io::stderr().write_all(&summary);
            profile
                .errors()
                .iter()
                .for_each(|error| tell("error", error));
            if let Some(file) = &output {
                files::write_with(file.path()?, |out| profile.print(Format::Json, out))?;
            }
            if let Some(file) = &report {
                crate::write_file(file.path()?, profile.to_html().as_bytes())?;
            }
            Ok(profile.status())
        }

        fn profile(&self) -> Result<Profile> {
            let application = Application::new(&self.command).execute(!self.no_execute);
            let application =
                (self.record.iter()).fold(application.progress(show), Application::record);
            let (options, is_raised) = (self.device.options()?, Arc::<AtomicBool>::default());
            let is_overdue = Arc::<AtomicBool>::default();
            for signal in [SIGINT, SIGTERM] {
                flag::register_conditional_default(signal, is_overdue.clone())
                    .and_then(|_| flag::register(signal, is_raised.clone()))
                    .expect("these signals can be caught");
            }
            let is_interrupted = move || {
                let (was_raised, is_overdue) = (is_raised.load(Relaxed), is_overdue.clone());
                if was_raised {
                    std::thread::spawn(move || {
                        std::thread::sleep(SECOND_SIGNAL);
                        is_overdue.store(true, Relaxed);
                    });
                }
                was_raised
            };
            let outcome = interruptible(is_interrupted, || application.run(&options));
            outcome.expect("a run ends in its own way")
        }
    }

    /// A line of its own, since the program may be writing to the same terminal.
    fn show(progress: &Progress) {
        let kernel = (progress.kernel.iter())
            .map(|(name, share)| format!("; `{name}` is {:.0}% done", 100.0 * share));
        let (seconds, launches) = (progress.elapsed.as_secs(), progress.launches);
        tell(
            "progress",
            &format!(
                "{seconds} s, at launch {launches}{}",
                String::from_iter(kernel)
            ),
        );
    }
}
