//! Asks what faster memory would buy a recorded run, and what to improve after that.

use wavecast::device::Override::Times;
use wavecast::input::{Options, Workload};
use wavecast::study::{Change, Run};

fn main() -> wavecast::Result<()> {
    // A bundled recording; the path of any profile goes here as well.
    let run = Run::new(Workload::open(
        "mixbench-mi210-timestamps",
        &Options::default(),
    )?)?;

    for factor in [1.2, 2.0, 4.0] {
        let change = Change::default().apply("dram.bandwidth_gbs", Times(factor));
        println!(
            "{factor} times the bandwidth: speed-up {:.3}",
            run.speedup(&change)?
        );
    }

    let answer = run.what_if(&Change::default().set("dram.bandwidth_gbs", "2x"))?;
    for sensitivity in answer.ranking.iter().take(3) {
        if let Some(speedup) = sensitivity.speedup {
            println!("then a 10% better {}: {speedup:.3}", sensitivity.key);
        }
    }
    Ok(())
}
