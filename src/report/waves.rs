//! Where the waves of a launch, or of a run's kernels, spend their time.

use super::groups::label;
use super::table::Table;
use super::text::{bar, count, figures, or_unknown, percent};
use crate::input::Job;
use crate::prediction::{Prediction, Simulation, Stall, Stalls};
use crate::study::Row;
use crate::study::group::Group;
use crate::work::WaveState;
use std::io::{self, Write};

/// A share under this would be shown as 0%.
const LEAST_SHARE: f64 = 0.005;

const MOST_KERNELS: usize = 10;

fn being(state: WaveState) -> &'static str {
    match state {
        WaveState::Executing => "executing",
        WaveState::Blocked => "blocked",
        WaveState::Ready => "ready",
    }
}

fn cause(stall: Stall) -> Option<&'static str> {
    Some(match stall {
        Stall::Executing => return None,
        Stall::Memory => "by global memory",
        Stall::ScalarOrLds => "by the LDS, scalar loads or code",
        Stall::Barrier => "at a barrier",
        Stall::Draining => "by stores, or ending",
        Stall::ValuBusy => "but the vector ALU is busy",
        Stall::MatrixBusy => "but the matrix unit is busy",
        Stall::ScalarBusy => "but the scalar unit is busy",
        Stall::L1Busy => "but the queue to memory is full",
        Stall::LdsBusy => "but the LDS is busy",
    })
}

pub(super) fn write(job: &Job, prediction: &Prediction, out: &mut dyn Write) -> io::Result<()> {
    if let Some(stalls) = prediction.stalls() {
        writeln!(out, "\n{}", breakdown(&stalls, job))?;
    }
    if let Some(simulation) = &prediction.simulation {
        writeln!(out, "\n{}", simulated(simulation))?;
    }
    Ok(())
}

/// A line for each of the longest kernels of a run.
pub(super) fn of_run(rows: &[Row]) -> Option<Table> {
    let mut table = Table::new(&[
        "waves, predicted (measured)",
        ">grid",
        ">executing",
        ">blocked",
        ">ready",
        "mostly",
    ]);
    let mut is_empty = true;
    for group in Group::longest_first(rows).into_iter().take(MOST_KERNELS) {
        let Row {
            job, prediction, ..
        } = group.typical;
        let Some(stalls) = prediction.as_ref().and_then(Prediction::stalls) else {
            continue;
        };
        let [executing, blocked, ready] = WaveState::ALL.map(|state| {
            let measured = measured(job, state).map(|share| format!(" ({})", percent(share)));
            percent(stalls.in_state(state)) + &measured.unwrap_or_default()
        });
        let (most, _) = stalls.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let mostly = [Some(being(most.state())), cause(most)]
            .into_iter()
            .flatten();
        let grid = or_unknown(job.shape().grid, |grid| count(grid as f64));
        table.add([
            label(job),
            grid,
            executing,
            blocked,
            ready,
            Vec::from_iter(mostly).join(" "),
        ]);
        is_empty = false;
    }
    (!is_empty).then_some(table)
}

fn measured(job: &Job, state: WaveState) -> Option<f64> {
    job.recorded.as_ref()?.counters.wave_shares()?.of(state)
}

fn breakdown(stalls: &Stalls, job: &Job) -> Table {
    let mut table = Table::new(&["waves are", ">predicted", ">measured", ""]);
    for state in WaveState::ALL {
        let (share, measured) = (stalls.in_state(state), measured(job, state));
        table.add([
            being(state).to_owned(),
            percent(share),
            or_unknown(measured, percent),
            bar(share),
        ]);
        for (stall, share) in stalls
            .iter()
            .filter(|&(stall, share)| stall.state() == state && share >= LEAST_SHARE)
        {
            if let Some(cause) = cause(stall) {
                table.add([
                    format!("  {cause}"),
                    percent(share),
                    String::new(),
                    String::new(),
                ]);
            }
        }
    }
    table.without_empty_columns()
}

fn simulated(simulation: &Simulation) -> Table {
    let extent = match simulation.extrapolated {
        true => format!(
            "{}% of the launch",
            figures(100.0 * simulation.simulated_share, 2)
        ),
        false => "the whole launch".to_owned(),
    };
    let facts = [
        (
            "simulated",
            format!("{} events, {extent}", count(simulation.events as f64)),
        ),
        (
            "resident",
            format!(
                "{} waves per busy CU on average",
                figures(simulation.mean_waves_per_cu, 3)
            ),
        ),
    ];
    Table::of_facts(facts)
}
