//! `wavecast sweep`.

use super::engine::EngineFlags;
use super::flags::InputFlags;
use super::output::{Outcome, Output, ended, progress, remark, reserve, tell};
use super::values::html_file;
use crate::input::Workload;
use crate::report::{Plot, RowStream};
use crate::study::{self, Axis, Shard};
use crate::write_file;
use clap::Args;
use std::io::{BufWriter, stdout};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Rows are held back this long, so that a sweep which fails at once prints none.
const HELD_BACK: Duration = Duration::from_millis(500);

/// Predict over a grid of kernel parameters and device keys, and find the regimes, the values to
/// avoid or the best variants
#[derive(Args)]
pub struct Sweep {
    /// A shipped kernel's or library operator's name, a kernel description, HIP source, a compiled kernel, a launch file, a
    /// trace or a mix
    input: PathBuf,
    /// A kernel parameter, a device key or `device`, and its values: 1..64, 0..64+8, 1..4096*2, 4,8,16,
    /// float,double or 1x,2x. At most 100000 points in all
    #[arg(long, value_name = "NAME=VALUES", required = true)]
    vary: Vec<Axis>,
    /// Keep the points at which this holds, such as 'wx * wy <= 1024' or 'cost < 150 && power_w < 400'
    #[arg(long = "where", value_name = "EXPRESSION", allow_hyphen_values = true)]
    conditions: Vec<String>,
    /// Rank the points, as a sweep over macros does unasked, and show this many
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    best: Option<u32>,
    /// Price each point, as in 'cus + 0.05 * dram.bandwidth_gbs', and show the Pareto front
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    cost: Option<String>,
    /// Draw lines, and a heat map for two variables
    #[arg(long, value_name = "FILE.svg|FILE.png")]
    plot: Option<PathBuf>,
    /// Also write the result as one HTML page
    #[arg(long, value_name = "FILE.html", value_parser = html_file)]
    report: Option<PathBuf>,
    /// Set the recordings of a measurement table beside the predictions
    #[arg(long, value_name = "TABLE")]
    measured: Option<PathBuf>,
    /// Predict only the Ith of N parts, for a job array; part 0 is part N
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    flags: InputFlags,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    output: Output,
}

impl Sweep {
    pub fn run(self) -> Outcome {
        let plot = self.plot.as_ref().map(Plot::of_choices);
        let plot = plot.transpose()?.zip(reserve(self.plot.as_deref())?);
        let report = reserve(self.report.as_deref())?;
        let mut sweep = study::Sweep::over(self.vary.clone())?.engine(self.engine.engine()?);
        sweep = self.conditions.iter().fold(sweep, study::Sweep::only_where);
        sweep = self.cost.iter().fold(sweep, study::Sweep::cost);
        sweep = (self.best.iter()).fold(sweep, |sweep, &count| sweep.best(count as usize));
        if let Some(table) = self.measured {
            sweep = sweep.measured(table);
        }
        if let Some(shard) = self.shard {
            sweep = sweep.shard(shard);
        }
        let workload = Workload::open(&self.input, &sweep.options(self.flags.options()?)?)?;
        if let Some(file) = self.plot.filter(|_| !sweep.is_a_choice(&workload)) {
            Plot::new(file, &self.vary)?;
        }
        let mut rows = RowStream::new(self.output.format(), BufWriter::new(stdout()));
        let (start, mut written) = (Instant::now(), Ok(()));
        let result = sweep
            .progress(progress("sweeping"))
            .run_watched(workload, |so_far| {
                if written.is_ok() && start.elapsed() > HELD_BACK {
                    written = rows.write(so_far);
                }
            })?;
        if let Some((plot, file)) = plot {
            let path = file.path()?;
            plot.write(&result)?;
            tell("note", &format!("wrote {}", path.display()));
        }
        if let Some(file) = report {
            write_file(file.path()?, result.to_html().as_bytes())?;
        }
        remark(&result);
        ended(written.and_then(|()| rows.finish(&result)))
    }
}
