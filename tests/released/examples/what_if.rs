//! Asks what faster memory would buy a recorded run, and what to improve after that.

use wavecast::study::{Change, Options, Run, Workload};

fn main() -> wavecast::Result<()> {
    // A bundled recording; the path of any profile goes here as well.
    let run = Run::new(Workload::open(
        "mixbench-mi210-timestamps",
        &Options::default(),
    )?)?;

    for factor in ["1.2x", "2x", "4x"] {
        let change = Change::default().set("dram.bandwidth_gbs", factor);
        println!(
            "{factor} the bandwidth: speed-up {:.3}",
            run.speedup(&change)?
        );
    }

    let answer = run.what_if(&Change::default().set("dram.bandwidth_gbs", "2x"))?;
    for lever in answer.ranking.iter().take(3) {
        if let Some(speedup) = lever.speedup {
            println!("then a 10% better {}: {speedup:.3}", lever.key);
        }
    }
    Ok(())
}
