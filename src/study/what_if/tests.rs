//! Properties of what-if answers, on a profile of invented figures.

use super::*;
use crate::device::Device;
use crate::input::{Options, Workload};
use crate::work::Origin;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::sync::Arc;

const PROFILE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/fixtures/invented-profile.csv"
);

fn device(name: &str) -> Device {
    Device::shipped(name).unwrap()
}

fn run() -> Run {
    let options = Options::default().device(device("mi210"));
    Run::new(Workload::open(PROFILE, &options).unwrap()).unwrap()
}

/// The profile with each part of its work scaled, so that any unit may be the limit.
fn reshaped(scales: [f64; 4]) -> Run {
    let [workgroups, instructions, caches, memory] = scales.map(f64::exp2);
    let mut run = run();
    for (job, sum) in run.jobs.iter().zip(&mut run.sums) {
        let mut demand = job.demand().unwrap();
        let count = &mut demand.launch.workgroups[0];
        *count = (*count as f64 * workgroups).ceil() as u64;
        let (issued, l1) = (
            demand.instructions.as_mut().unwrap(),
            demand.l1.as_mut().unwrap(),
        );
        let once = issued.clone();
        Arc::make_mut(issued).add(&once, instructions - 1.0);
        *l1 = *l1 * caches;
        if let Origin::Profile {
            dram: Some(dram), ..
        } = &mut demand.origin
        {
            dram.read = dram.read * memory;
        }
        sum.times = Some(analytic::time_and_least(&demand, &job.device, job.launch).unwrap());
        sum.analysed = Some(Arc::new(Ok(demand)));
    }
    run
}

fn all_times(answer: &WhatIf) -> impl Iterator<Item = Times> {
    let rows = answer.rows.iter().map(|row| row.times);
    rows.chain([answer.total]).map(Option::unwrap)
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_change_gives_a_speed_up_of_exactly_1(scales in [-6.0..4.0, -6.0..4.0, -6.0..4.0, -6.0..4.0]) {
        let run = reshaped(scales);
        let same = Change::default();
        for change in [same.clone(), same.clone().to(device("mi210")), same.set("cus", "1x")] {
            prop_assert!(all_times(&run.what_if(&change).unwrap()).all(|times| times.speedup() == 1.0));
        }
    }

    #[test]
    fn k_times_a_rate_gives_between_1_and_k(
        scales in [-6.0..4.0, -6.0..4.0, -6.0..4.0, -6.0..4.0],
        key in prop::sample::select(&["dram.bandwidth_gbs", "clock_mhz", "l2.bytes_per_cycle"][..]),
        k in (-6.0..3.0f64).prop_map(|power| 1.0 + power.exp2()),
    ) {
        let answer = reshaped(scales).what_if(&Change::default().set(key, &format!("{k}x"))).unwrap();
        for times in all_times(&answer) {
            // Under a power cap, the clock is solved for only so closely.
            prop_assert!((1.0 - 1e-3..=k + 1e-9).contains(&times.speedup()), "{times:?}");
            prop_assert!(times.interval.low <= times.predicted && times.predicted < times.interval.high);
        }
    }
}

#[test]
fn the_quick_speed_up_is_that_of_the_whole_answer() {
    let change = Change::default()
        .to(device("mi250x"))
        .set("clock_mhz", "1.3x");
    let total = run().what_if(&change).unwrap().total.unwrap();
    assert!(total.speedup() > 1.1);
    assert!((run().speedup(&change).unwrap() / total.speedup() - 1.0).abs() < 1e-12);
}

#[test]
fn a_sensitivity_buys_what_setting_it_does() {
    sensitivities_buy_what_setting_them_does(&run());
}

#[test]
fn so_does_a_sensitivity_of_a_described_kernel() {
    let options = Options::default().kernel("double, 256, 8u, 8u");
    let workload = Workload::open("mixbench-mi210-timestamps", &options).unwrap();
    assert_eq!(workload.jobs[0].basis(), Basis::Kernel);
    sensitivities_buy_what_setting_them_does(&Run::new(workload).unwrap());
}

fn sensitivities_buy_what_setting_them_does(run: &Run) {
    let base = Change::default().set("cus", "2x");
    let at_base = run.speedup(&base).unwrap();
    let ranking = run.what_if(&base).unwrap().ranking;
    assert!(ranking[0].speedup.unwrap() > 1.02);
    for sensitivity in ranking.into_iter().filter(|own| own.speedup.is_some()) {
        let set = base
            .clone()
            .set(sensitivity.key, &sensitivity.improved.to_string());
        let bought = run.speedup(&set).unwrap() / at_base;
        assert!(
            (sensitivity.speedup.unwrap() / bought - 1.0).abs() < 1e-9,
            "{sensitivity:?}"
        );
    }
}

#[test]
fn shorter_lines_take_more_requests_for_the_same_bytes() {
    let answer = run()
        .what_if(&Change::default().to(device("mi100")))
        .unwrap();
    let stream = &answer.rows[1];
    let (before, after) = (
        stream.before.as_ref().unwrap(),
        stream.after.as_ref().unwrap(),
    );
    let reads = |side: &Prediction| side.activity.l2.unwrap().reads;
    assert_eq!(reads(after), 2.0 * reads(before));
    assert_eq!(after.moved_bytes(), before.moved_bytes());
}

#[test]
fn a_dispatch_that_the_model_misses_gets_a_wider_interval() {
    let change = Change::default().set("dram.bandwidth_gbs", "2x");
    let width = |miss: f64| {
        let mut run = run();
        run.jobs[1].measured = Some(run.dispatch(1).model().unwrap().time * miss);
        let interval = run.what_if(&change).unwrap().rows[1]
            .times
            .unwrap()
            .interval;
        interval.high / interval.low
    };
    assert!(width(5.0) > 1.1 * width(1.0));
}
