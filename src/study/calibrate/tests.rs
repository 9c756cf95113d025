//! Calibrations against synthetic measurements, whose true parameters are known.

use super::*;
use crate::input::Kernel;
use crate::kernel::Description;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

const TRUTH: [(&str, f64); 4] = [
    ("launch.warm_ns", 7000.0),
    ("l1.latency_cycles", 190.0),
    ("dram.read_efficiency", 0.62),
    ("dram.write_efficiency", 0.48),
];

fn start() -> Device {
    Device::shipped("mi210").unwrap()
}

fn kernel(name: &str) -> Kernel {
    Description::shipped(name).unwrap().into()
}

fn kernels() -> Vec<Kernel> {
    let streams = ["stream-read", "stream-init", "copy"]
        .into_iter()
        .flat_map(|name| (10..30).map(move |power| kernel(name).with("n", 1u64 << power)));
    let chases = (2..10).map(|kib| kernel("pointer-chase").with("bytes", kib * 1024));
    streams.chain(chases).collect()
}

/// Times on the true device, with up to 3% of noise and one row in twenty far off.
fn measure(kernels: Vec<Kernel>) -> Vec<Workload> {
    let mut truth = start();
    for (key, value) in TRUTH {
        truth.set(key, &value.to_string()).unwrap();
    }
    let mut random = StdRng::seed_from_u64(1);
    let mut jobs = Vec::new();
    for (row, kernel) in kernels.into_iter().enumerate() {
        let exact = Engine::Analytic
            .predict(&Job::new(kernel.clone(), truth.clone()))
            .unwrap();
        let outlier = if row % 20 == 19 { 3.0 } else { 1.0 };
        jobs.push(Job {
            measured: Some(exact.time * random.random_range(0.97..1.03) * outlier),
            ..Job::new(kernel, start())
        });
    }
    vec![Workload::of_jobs("synthetic", jobs)]
}

fn calibrator() -> Calibrator {
    Calibrator::new(start(), measure(kernels())).keys(TRUTH.map(|(key, _)| key))
}

#[test]
fn known_parameters_are_recovered_from_noisy_data() {
    let calibration = calibrator().run().unwrap();
    for (estimate, (key, truth)) in calibration.estimates.iter().zip(TRUTH) {
        let (low, high) = (estimate.low.unwrap(), estimate.high.unwrap());
        assert_eq!(estimate.key, key);
        assert!((estimate.value / truth - 1.0).abs() < 0.03, "{estimate:?}");
        assert!(low < high && high < 1.1 * low, "{estimate:?}");
        assert!(
            (low - (high - low)..high + (high - low)).contains(&truth),
            "{estimate:?}"
        );
    }
    assert!(calibration.rows.iter().all(|row| row.job.is_seen_by_fit()));
}

#[test]
fn a_held_out_kernel_has_no_say_in_its_own_prediction() {
    let calibration = calibrator().run().unwrap();
    let fold = |name| {
        calibration
            .folds
            .iter()
            .find(|fold| fold.score.name == name)
            .unwrap()
    };
    let (chase, read) = (fold("pointer-chase"), fold("stream"));
    assert_eq!(chase.untested, ["l1.latency_cycles"]);
    assert!(chase.score.fitted.unwrap().median_pct < 3.0);
    assert!(chase.score.held_out.unwrap().median_pct > 20.0);
    assert!(read.score.held_out.unwrap().median_pct < 5.0);
}

#[test]
fn a_calibrated_device_is_a_fixed_point() {
    let first = Calibrator::new(start(), measure(kernels()))
        .quick(true)
        .run()
        .unwrap();
    let again = Calibrator::new(first.device.clone(), measure(kernels())).quick(true);
    assert_ne!(first.device, start());
    assert!(
        again
            .run()
            .unwrap()
            .estimates
            .iter()
            .all(|estimate| estimate.value == estimate.start)
    );
}

#[test]
fn the_seed_decides_the_intervals_and_nothing_else() {
    let run = |seed| calibrator().seed(seed).run().unwrap().estimates;
    let (first, other) = (run(1), run(2));
    assert_eq!(first, run(1));
    assert_ne!(first, other);
    assert!(first.iter().zip(other).all(|(a, b)| a.value == b.value));
}

#[test]
fn a_short_table_moves_only_what_it_shows() {
    let reads = (20..30).map(|size| kernel("stream-read").with("n", size << 24));
    let calibration = Calibrator::new(start(), measure(reads.collect()))
        .run()
        .unwrap();
    let (moved, held): (Vec<_>, Vec<_>) =
        (calibration.estimates.iter()).partition(|estimate| estimate.value != estimate.start);
    assert_eq!(moved.len(), 1, "{moved:?}");
    assert!(calibration.inputs[0].fitted.unwrap().mean_pct < 3.0);
    for estimate in held {
        let warned = format!("cannot identify `{}`", estimate.key);
        assert!(
            calibration
                .warnings
                .iter()
                .any(|warning| warning.contains(&warned))
        );
    }
}

#[test]
fn an_input_weighs_the_square_root_of_its_size() {
    let mut workloads = measure(kernels()[..16].to_vec());
    workloads.extend(measure(kernels()[..4].to_vec()));
    let data = Data::gather(workloads, &start(), Engine::Analytic).unwrap();
    let mut weights = [0.0; 2];
    for point in data.points() {
        weights[point.observation.input] += point.weight;
    }
    assert_eq!(weights, [4.0, 2.0]);
}
