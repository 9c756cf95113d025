//! What the simulator adds to the account of one launch.

use super::table::Table;
use super::text::{bar, count, figures, percent};
use crate::prediction::{Simulation, Stall};
use std::io::{self, Write};

fn doing(stall: Stall) -> &'static str {
    match stall {
        Stall::Executing => "executing",
        Stall::Memory => "waiting for global memory",
        Stall::ScalarOrLds => "waiting for scalar loads or LDS",
        Stall::Barrier => "waiting at a barrier",
        Stall::Draining => "ending, or draining stores",
        Stall::ValuBusy => "ready, vector ALU busy",
        Stall::MatrixBusy => "ready, matrix unit busy",
        Stall::ScalarBusy => "ready, scalar unit busy",
        Stall::L1Busy => "ready, L1 busy or full",
        Stall::LdsBusy => "ready, LDS busy",
    }
}

pub(super) fn write(simulation: &Simulation, out: &mut dyn Write) -> io::Result<()> {
    let mut table = Table::new(&["waves were", ">share", ""]);
    for (stall, share) in simulation.stalls.iter().filter(|&(_, share)| share > 0.0) {
        table.add([doing(stall).to_owned(), percent(share), bar(share)]);
    }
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
    writeln!(out, "\n{table}\n\n{}", Table::of_facts(facts))
}
