//! What must hold for any kernel on any device, in both engines.

use crate::random::cases;
use crate::support::{Scratch, json, seeded};
use proptest::prelude::*;
use proptest::sample::select;
use wavecast::input::Job;
use wavecast::study::Engine;

const ITERATIONS: u64 = 4096;

/// Each engine, and the share by which it may break a law on time. A change moves the analysis's
/// samples. It also reorders the simulator's schedule, and with it which lines are still cached,
/// when memory turns its bus around and which workgroup ends last; hardware does the same.
fn engines() -> [(Engine, f64); 2] {
    [
        (Engine::Analytic, 0.02),
        (Engine::Sim(Default::default()), 0.08),
    ]
}

/// Checks that the second launch takes no less time than the first.
#[track_caller]
fn never_faster(change: &str, jobs: [Job; 2]) {
    for (engine, tolerance) in engines() {
        let [quick, slow] = jobs.each_ref().map(|job| engine.predict(job).unwrap().time);
        let (ratio, engine) = (slow / quick, engine.name());
        assert!(ratio >= 1.0 - tolerance, "{change}, {engine}: {ratio}");
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn more_work_is_never_faster(case in cases(ITERATIONS)) {
        for (name, value) in [("rows", case.rows), ("steps", case.steps), ("flops", case.flops)] {
            never_faster(name, [case.job(&[], &[]), case.job(&[(name, 2 * value)], &[])]);
        }
    }

    #[test]
    fn more_bandwidth_clock_or_cache_is_never_slower(case in cases(ITERATIONS)) {
        for key in ["dram.bandwidth_gbs", "clock_mhz", "l2.size_kib", "l1.size_kib"] {
            never_faster(key, [case.job(&[], &[(key, "2x")]), case.job(&[], &[])]);
        }
    }

    #[test]
    fn contention_never_helps(case in cases(ITERATIONS).prop_filter("", |case| case.has_atomics())) {
        // Over more bins a wave's lanes fall in more lines, and the further requests cost more than
        // the contention that they save.
        for bins in [[256, 64], [64, 16], [16, 1]] {
            never_faster(&format!("{bins:?} bins"), bins.map(|bins| case.job(&[("bins", bins)], &[])));
        }
    }

    #[test]
    fn the_time_covers_a_waves_arithmetic_and_each_units_work(case in cases(ITERATIONS)) {
        let job = case.job(&[], &[]);
        let value = |key| job.device.number(key).unwrap();
        for (engine, _) in engines() {
            let answer = engine.predict(&job).unwrap();
            let (counters, time) = (answer.counters(&job.device), answer.time.0);
            let clocks = [
                (4 * case.steps * case.flops) as f64,
                counters["SQ_INSTS_VALU"] / value("cus"),
                counters["SQ_INSTS_LDS"] / value("cus"),
                counters["TCC_REQ_sum"] / value("l2.channels"),
            ];
            let moved = (counters["FETCH_SIZE"] + counters["WRITE_SIZE"]) * 1024.0;
            let bounds = clocks.map(|clocks| 1e3 * clocks / value("clock_mhz"));
            for bound in bounds.into_iter().chain([moved / value("dram.bandwidth_gbs")]) {
                prop_assert!(time >= bound, "{}: {time} < {bound}", engine.name());
            }
            let [hits, misses] = ["TCC_HIT_sum", "TCC_MISS_sum"].map(|name| counters[name]);
            prop_assert_eq!(hits + misses, counters["TCC_REQ_sum"]);
            prop_assert!(counters.values().all(|&count| count >= 0.0));
        }
    }

    #[test]
    fn every_byte_touched_is_fetched_at_any_line_size(
        element in select(&[4, 8, 16]),
        steps in select(&[1, 8, 64]),
        index in select(&["i + k * n", "i * steps + k"]),
        l1_line in select(&[64, 128, 256]),
        l2_line in select(&[128, 256, 512]),
    ) {
        let (scratch, items) = (Scratch::new(), 65536 / steps);
        let text = format!(
            "format = 1\ngrid = \"n\"\nbody = 'repeat steps as k {{ load a[{index}]; add_f32 }}'\n\
             parameters = {{ n = {items}, steps = {steps} }}\narrays.a.element = {element}"
        );
        let command = format!(
            "predict {} --device mi210 --launch cold --set l1.line_bytes={l1_line} \
             --set l2.line_bytes={l2_line}",
            scratch.file("read.toml", text),
        );
        for engine in ["analytic", "sim"] {
            let args: Vec<_> = command.split(' ').chain(["--engine", engine]).collect();
            let fetched = json(&args)["rows"][0]["counters"]["FETCH_SIZE"].as_f64();
            let share = fetched.unwrap() / f64::from(64 * element);
            prop_assert!(share >= 0.99, "{engine}: {share}");
        }
    }
}

#[test]
fn a_gather_fetches_and_a_scatter_writes_every_byte_of_a_region_that_they_cover() {
    let scratch = Scratch::new();
    let text = "format = 1\ngrid = 262144\nbody = 'load a[random(65536)]; store b[random(65536)]'\n\
                arrays = { a.element = 4, b.element = 4 }";
    let file = scratch.file("random.toml", text);
    for engine in ["analytic", "sim"] {
        let flags = ["--device", "mi210", "--launch", "cold", "--engine", engine];
        let answer = json(&[&["predict", &file], &flags[..]].concat());
        let size = |name: &str| answer["rows"][0]["counters"][name].as_f64().unwrap();
        assert!((size("FETCH_SIZE") - 256.0).abs() < 2.0, "{engine}");
        assert!(size("WRITE_SIZE") > 254.0, "{engine}");
    }
}
