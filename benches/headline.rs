//! Prints the least seconds that each headline case takes, for `targets.py`.

use std::hint::black_box;
use std::time::Instant;
use wavecast::device::Device;
use wavecast::input::{Options, Workload};
use wavecast::study::{Engine, Sweep};
use wavecast::{Result, sim};

fn time<T>(name: &str, [runs, calls]: [u32; 2], mut call: impl FnMut() -> Result<T>) {
    let run = |_| {
        let start = Instant::now();
        (0..calls).for_each(|_| drop(black_box(call().unwrap())));
        start.elapsed() / calls
    };
    println!("{name} {}", (0..runs).map(run).min().unwrap().as_secs_f64());
}

fn main() -> Result<()> {
    let on_mi210 = || Ok(Options::default().device(Device::shipped("mi210")?));
    let profile = Workload::open("tests/fixtures/invented-profile.csv", &on_mi210()?)?;
    let mut jobs = profile.jobs.iter().cycle();
    time("counters", [20, 20_000], || {
        Engine::Analytic.predict(jobs.next().unwrap())
    });

    let strided = Workload::open("strided-read", &on_mi210()?)?;
    time("sweep", [2, 1], || {
        Sweep::over(["stride=1..1024".parse()?])?.run(strided.clone())
    });

    let options = on_mi210()?.param("type", "double").param("iterations", "0");
    let mixbench = Workload::open("mixbench", &options)?;
    let exact = Engine::Sim(sim::Options::default().exact(true));
    time("simulator", [2, 1], || exact.predict(&mixbench.jobs[0]));

    time("call", [200, 10], || {
        Workload::open("copy", &on_mi210()?.param("n", "256"))?.predict(Engine::Analytic)
    });
    Ok(())
}
