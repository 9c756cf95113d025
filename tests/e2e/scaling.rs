//! What-if answers against runs that were recorded on both devices.

use crate::limits::check;
use crate::support::data;
use wavecast::input::{Job, Options, Workload};
use wavecast::study::{Change, Run};

const TABLES: [&str; 5] = ["arithmetic", "caches", "random", "streams", "strides"];

/// Each row on a whole card is carried to that card with fewer compute units, and to the other card.
#[test]
#[ignore = "needs WAVECAST_DATA"]
fn what_if_meets_the_runs_with_fewer_compute_units_or_faster_memory() {
    let open = |table| {
        Workload::open(
            data(&format!("scaling/cus-{table}.csv")),
            &Options::default(),
        )
        .unwrap()
        .jobs
    };
    let jobs = Vec::from_iter(TABLES.into_iter().flat_map(open));
    let launch = |job: &Job| {
        (
            job.name().map(str::to_owned),
            job.kernel.as_ref().unwrap().params().to_vec(),
        )
    };
    let (mut errors, mut widths, mut outside) = (Vec::new(), Vec::new(), 0.0);
    for from in jobs.iter().filter(|job| !job.device.name().contains('-')) {
        let run = Run::new(Workload::of_jobs("row", [from.clone()])).unwrap();
        let is_one_step = |to: &&Job| match to.device.name().split_once('-') {
            Some((card, _)) => card == from.device.name(),
            None => to.device != from.device,
        };
        for to in jobs
            .iter()
            .filter(is_one_step)
            .filter(|to| launch(to) == launch(from))
        {
            let times = run
                .times(&Change::default().to((*to.device).clone()))
                .unwrap();
            let measured = to.measured.unwrap();
            errors.push((times.predicted / measured - 1.0).abs());
            widths.push(times.interval.high / times.interval.low - 1.0);
            outside += f64::from(measured < times.interval.low || times.interval.high < measured);
        }
    }
    widths.sort_by(f64::total_cmp);
    let count = errors.len() as f64;
    println!("{count} pairs");
    let figures = [
        ("mean", errors.iter().sum::<f64>() / count),
        ("outside", outside / count),
        ("median_width", widths[widths.len() / 2]),
    ];
    check(
        "carried_rows",
        figures.map(|(name, share)| (name, 100.0 * share)),
    );
}
