//! A design space: 10,000 designs over the example mix of five workloads, with its JSON written out.

use std::time::Instant;
use wavecast::input::{Options, Workload};
use wavecast::report::{Format, Printable};
use wavecast::study::Sweep;

const MIX: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/mix.toml");

const SPACES: [[&str; 3]; 2] = [
    [
        "clock_mhz=1200..2160+40",
        "dram.bandwidth_gbs=1000..4800+200",
        "power.cap_w=200..580+20",
    ],
    [
        "cus=64..256+8",
        "dram.bandwidth_gbs=1000..4800+200",
        "clock_mhz=1200..2150+50",
    ],
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for space in SPACES {
        let start = Instant::now();
        let axes = space
            .iter()
            .map(|axis| axis.parse())
            .collect::<Result<Vec<_>, _>>()?;
        let sweep = Sweep::over(axes)?.cost("cus + 0.05 * dram.bandwidth_gbs + 0.2 * power_w");
        let result = sweep.run(Workload::open(MIX, &Options::default())?)?;
        result.print(Format::Json, &mut std::io::sink())?;
        println!(
            "{} designs of {}: {:.2?}",
            result.points.len(),
            space.join(" "),
            start.elapsed()
        );
    }
    Ok(())
}
