//! The work budgets: launches that would take minutes or days in full, each run once in both engines.

use std::time::Instant;
use wavecast::device::Device;
use wavecast::input::{Options, Workload};
use wavecast::kernel::Call;
use wavecast::sim;
use wavecast::study::Engine;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/uneven");

/// A description and its parameters.
const DESCRIBED: [[&str; 2]; 8] = [
    ["nested", "m=1000"],
    ["tail", "n=67108864,steps=2000000000"],
    ["triangle", "n=1048576"],
    ["idle", "spare=8"],
    ["lower", "n=1024"],
    ["lower", "n=16384"],
    ["band", "n=32768"],
    ["power-law", "rows=1000000,longest=1000000"],
];

/// A compiled kernel, its grid and workgroup, and its arguments from the third on.
const COMPILED: [(&str, &str, &str, &[u64]); 5] = [
    ("collatz", "1048576", "256", &[100_000]),
    ("collatz", "1048576", "256", &[10_000_000]),
    ("spill", "1048576", "256", &[1000]),
    ("snapshot", "4096", "256", &[8192, 3]),
    ("idle", "16384,1024", "64,4", &[2048, 256, 300]),
];

fn run(name: &str, file: &str, options: &Options) -> wavecast::Result<()> {
    for engine in [Engine::Analytic, Engine::Sim(sim::Options::default())] {
        let start = Instant::now();
        let workload = Workload::open(format!("{FIXTURES}/{file}"), options)?;
        let outcome = engine
            .predict(&workload.jobs[0])
            .map_or("refused", |_| "answered");
        println!(
            "{name}, {}: {outcome} in {:.2?}",
            engine.name(),
            start.elapsed()
        );
    }
    Ok(())
}

fn main() -> wavecast::Result<()> {
    let mi210 = Options::default().device(Device::shipped("mi210")?);
    for [kernel, params] in DESCRIBED {
        let pairs = params.split(',').filter_map(|param| param.split_once('='));
        let options = pairs.fold(mi210.clone(), |options, (name, value)| {
            options.param(name, value)
        });
        run(
            &format!("{kernel} {params}"),
            &format!("{kernel}.toml"),
            &options,
        )?;
    }
    for (kernel, grid, workgroup, arguments) in COMPILED {
        let call = Call::default().grid(grid).workgroup(workgroup);
        let call = (2..)
            .zip(arguments)
            .fold(call, |call, (position, value)| call.arg(position, value));
        let options = mi210.clone().kernel(kernel).call(call);
        run(
            &format!("compiled {kernel} {arguments:?}"),
            "uneven.s",
            &options,
        )?;
    }
    Ok(())
}
