//! What must hold for any kernel on any device, in both engines.

use crate::random::{Case, Dice};
use crate::support::{Scratch, json};
use wavecast::input::Job;
use wavecast::study::Engine;

const SEEDS: u64 = 16;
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

/// Checks that the second of each pair of launches takes no less time than the first.
fn never_faster(pairs: impl Fn(&Case) -> Vec<(&'static str, [Job; 2])>) {
    let mut broken = Vec::new();
    for seed in 0..SEEDS {
        for (change, jobs) in pairs(&Case::new(seed, ITERATIONS)) {
            for (engine, tolerance) in engines() {
                let [quick, slow] = jobs.each_ref().map(|job| engine.predict(job).unwrap().time);
                if slow / quick < 1.0 - tolerance {
                    broken.push(format!(
                        "{seed} {change} {}: {}",
                        engine.name(),
                        slow / quick
                    ));
                }
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn more_work_is_never_faster() {
    never_faster(|case| {
        let doubled = |name| {
            let more = (2 * case.parameter(name)).to_string();
            (name, [case.job(&[], &[]), case.job(&[(name, &more)], &[])])
        };
        ["rows", "steps", "flops"].map(doubled).into()
    });
}

#[test]
fn more_bandwidth_clock_or_cache_is_never_slower() {
    never_faster(|case| {
        let doubled = |key| (key, [case.job(&[], &[(key, "2x")]), case.job(&[], &[])]);
        let keys = [
            "dram.bandwidth_gbs",
            "clock_mhz",
            "l2.size_kib",
            "l1.size_kib",
        ];
        keys.map(doubled).into()
    });
}

#[test]
fn contention_never_helps() {
    never_faster(|case| {
        // Over more bins a wave's lanes fall in more lines, and the further requests cost more than
        // the contention that they save.
        let steps = [["256", "64"], ["64", "16"], ["16", "1"]].into_iter();
        let steps = steps.filter(|_| case.text.contains("atomic"));
        let jobs = steps.map(|bins| (bins[1], bins.map(|bins| case.job(&[("bins", bins)], &[]))));
        jobs.collect()
    });
}

#[test]
fn the_time_covers_a_waves_arithmetic_and_each_units_work() {
    for seed in 0..SEEDS {
        let case = Case::new(seed, ITERATIONS);
        let job = case.job(&[], &[]);
        let value = |key| job.device.number(key).unwrap();
        for (engine, _) in engines() {
            let answer = engine.predict(&job).unwrap();
            let (counters, time) = (answer.counters(&job.device), answer.time.0);
            let clocks = [
                (4 * case.parameter("steps") * case.parameter("flops")) as f64,
                counters["SQ_INSTS_VALU"] / value("cus"),
                counters["SQ_INSTS_LDS"] / value("cus"),
                counters["TCC_REQ_sum"] / value("l2.channels"),
            ];
            let moved = (counters["FETCH_SIZE"] + counters["WRITE_SIZE"]) * 1024.0;
            let bounds = clocks.map(|clocks| 1e3 * clocks / value("clock_mhz"));
            for bound in bounds
                .into_iter()
                .chain([moved / value("dram.bandwidth_gbs")])
            {
                assert!(time >= bound, "{seed} {}: {time} < {bound}", engine.name());
            }
            let [hits, misses] = ["TCC_HIT_sum", "TCC_MISS_sum"].map(|name| counters[name]);
            assert_eq!(hits + misses, counters["TCC_REQ_sum"], "{seed}");
            assert!(counters.values().all(|&count| count >= 0.0), "{seed}");
        }
    }
}

#[test]
fn every_byte_touched_is_fetched_at_any_line_size() {
    let scratch = Scratch::new();
    for seed in 0..SEEDS {
        let dice = &mut Dice(seed);
        let (element, steps) = (dice.pick(&[4, 8, 16]), dice.pick(&[1, 8, 64]));
        let items = 65536 / steps;
        let index = dice.pick(&["i + k * n", "i * steps + k"]);
        let text = format!(
            "format = 1\ngrid = \"n\"\nbody = 'repeat steps as k {{ load a[{index}]; add_f32 }}'\n\
             parameters = {{ n = {items}, steps = {steps} }}\narrays.a.element = {element}"
        );
        let command = format!(
            "predict {} --device mi210 --launch cold --set l1.line_bytes={} --set l2.line_bytes={}",
            scratch.file("read.toml", text),
            dice.pick(&[64, 128, 256]),
            dice.pick(&[128, 256, 512]),
        );
        for engine in ["analytic", "sim"] {
            let args: Vec<_> = command.split(' ').chain(["--engine", engine]).collect();
            let fetched = json(&args)["rows"][0]["counters"]["FETCH_SIZE"].as_f64();
            let share = fetched.unwrap() / f64::from(64 * element);
            assert!(share >= 0.99, "{seed} {engine}: {share}");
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
