//! The engines against each other, and extrapolation against `--exact`.

use crate::limits::Agreement;
use crate::random::cases;
use crate::support::{column, json, seeded};
use proptest::prelude::*;
use serde_json::Value;
use std::cell::RefCell;
use wavecast::sim::Options;
use wavecast::study::Engine;

const ANALYTIC: &str = "--engine analytic";
const SIM: &str = "--engine sim";
const EXACT: &str = "--engine sim --exact";

fn predict(launch: &str, engine: &str) -> Value {
    let launch = launch.replace('@', "tests/fixtures/");
    let device = ["--device mi210", ""][usize::from(launch.contains("--device"))];
    let command = format!("predict {launch} {device} {engine}");
    json(&command.split_whitespace().collect::<Vec<_>>())
}

fn time(launch: &str, engine: &str) -> f64 {
    let answer = predict(launch, engine);
    answer["rows"][0]["predicted_ns"].as_f64().unwrap()
}

/// The analytic time, the simulated one, and that of a whole run.
fn three_times(launch: &str) -> [f64; 3] {
    let quick = predict(launch, SIM)["rows"][0].take();
    let simulated = quick["predicted_ns"].as_f64().unwrap();
    let whole = match quick["simulation"]["extrapolated"].as_bool().unwrap() {
        true => time(launch, EXACT),
        false => simulated,
    };
    [time(launch, ANALYTIC), simulated, whole]
}

fn is_within(share: f64, found: f64, wanted: f64) -> bool {
    (found / wanted - 1.0).abs() <= share
}

#[test]
fn the_engines_agree_on_atomics_strides_stencils_and_gathers() {
    let launches = [
        "@agreement/histogram.toml",
        "@agreement/histogram.toml --param bins=1",
        "@agreement/matmul.toml",
        "@uneven/final-sum.toml",
        "@uneven/triangle.toml --param n=1024",
        "strided-read --param stride=4096",
        "laplacian --device mi250 --param nx=256 --param ny=256 --param nz=256",
        "gather --device mi300x",
    ];
    let times = launches.map(|launch| (launch, time(launch, ANALYTIC), time(launch, SIM)));
    let limits = Agreement::of("mechanisms");
    let misses = times
        .iter()
        .filter_map(|row| limits.miss(row.0, row.1, row.2));
    assert_eq!(Vec::from_iter(misses), [""; 0]);
    assert!(times[1].1 >= times[0].1 && times[1].2 >= times[0].2);
}

#[test]
fn a_cut_loop_finds_the_l2_as_warm_as_the_whole_one_does() {
    let launch = "@uneven/idle.toml --param ny=128 --param nx=1024 --param steps=1024";
    let (quick, exact) = (predict(launch, SIM), time(launch, EXACT));
    assert_eq!(quick["rows"][0]["simulation"]["extrapolated"], true);
    let quick = quick["rows"][0]["predicted_ns"].as_f64().unwrap();
    assert!(is_within(0.05, quick, exact), "{quick} against {exact}");
}

#[test]
fn a_long_workgroup_is_never_jumped_over_and_overlaps_the_rest() {
    let at = |slow: u64| {
        let launch = format!("@uneven/tail.toml --param n=67108864 --param slow={slow}");
        time(&launch, SIM)
    };
    let (stream, wave) = (at(1 << 20), 200_000.0 * 4.0 / 1.7);
    for slow in [0, 170_001, 262_143] {
        let wanted = f64::max(stream, stream * slow as f64 / 262_144.0 + wave);
        assert!(is_within(0.05, at(slow), wanted), "{slow}: {}", at(slow));
    }
}

#[test]
fn a_deep_nest_is_extrapolated_within_the_budget_with_possible_counters() {
    let answer = predict("@uneven/nested.toml --launch cold", SIM);
    assert!(answer["warnings"].to_string().contains("extrapolated"));
    let row = &answer["rows"][0];
    assert!(row["simulation"]["events"].as_u64().unwrap() < 25_000_000);
    let count = |name: &str| row["counters"][name].as_f64().unwrap();
    assert!(is_within(
        0.01,
        count("SQ_INSTS_VMEM"),
        1024.0 * 16f64.powi(8)
    ));
    assert!(count("FETCH_SIZE") >= 256.0 && count("TCC_HIT_sum") > 0.0);
}

#[test]
fn the_engines_agree_on_small_launches_on_a_device_of_each_kind() {
    let small = |name: &str| match name {
        "difference-x" => "planes=1",
        "histogram" | "matvec" => "n=256",
        _ if name.starts_with("laplacian") => "nz=3",
        "pointer-chase" => "steps=20000",
        "sliced-read" => "workgroups=3",
        "l1-stride" | "l1-tile" => "loads=64",
        _ if name.starts_with("transpose") => "n=96",
        _ => "n=10000",
    };
    let launches = shipped(small).into_iter().flat_map(|launch| {
        ["mi100", "mi300x", "gtx260"].map(|device| format!("{launch} --device {device}"))
    });
    // A workgroup of 1024 fits no GTX 260, and then neither engine answers.
    let has_time =
        |launch: &str, engine| predict(launch, engine)["rows"][0]["predicted_ns"].is_f64();
    let (launches, unfit): (Vec<_>, Vec<_>) =
        launches.partition(|launch| has_time(launch, ANALYTIC));
    assert!(
        unfit
            .iter()
            .all(|launch| launch.ends_with("gtx260") && !has_time(launch, SIM))
    );
    check("small", &launches);
}

#[test]
#[ignore = "simulates whole launches"]
fn they_agree_on_random_kernels() {
    let (limits, seen) = (Agreement::of("random"), RefCell::new(Vec::new()));
    // An exception names its launch, so a miss is not shrunk to another.
    let misses = RefCell::new(Vec::new());
    proptest!(seeded(30), |(case in cases(1 << 17))| {
        let (job, name) = (case.job(&[], &[]), format!("{case:?}"));
        let [quick, exact] = [false, true].map(|exact| Engine::Sim(Options::default().exact(exact)));
        let [analytic, quick] = [Engine::Analytic, quick].map(|engine| engine.predict(&job).unwrap());
        let whole = match quick.simulation.as_ref().unwrap().extrapolated {
            true => exact.predict(&job).unwrap().time,
            false => quick.time,
        };
        let times = [analytic.time, quick.time, whole].map(|time| time.0);
        misses.borrow_mut().extend(limits.misses(&name, times));
        seen.borrow_mut().push(name);
    });
    assert_eq!(misses.take(), [""; 0]);
    limits.check_names(&seen.take());
}

#[test]
#[ignore = "simulates whole launches"]
fn they_agree_on_the_shipped_kernels() {
    let size = |name: &str| match name {
        "difference-x" => "planes=4",
        "matvec" => "n=1024",
        "histogram" => "n=262144",
        "window" => "n=2097152",
        _ if name.starts_with("laplacian") => "nz=12",
        "pointer-chase" => "steps=200000",
        "sliced-read" => "workgroups=1000",
        "l1-stride" | "l1-tile" => "loads=4096",
        "gather" | "mixbench" => "n=2097152",
        _ if name.starts_with("transpose") => "n=2048",
        _ => "n=6000000",
    };
    check("shipped", &shipped(size));
}

#[test]
#[ignore = "simulates whole launches"]
fn they_agree_on_uneven_kernels() {
    let names = "band border causal first-column guarded-loop half last-row lower one-lane one-wave \
                 pairs periodic plane power-law remainder slope solve triangle turns upper-rows";
    let launches = (names.split_whitespace()).map(|name| format!("@uneven/{name}.toml"));
    check("uneven", &Vec::from_iter(launches));
}

/// A launch of each shipped kernel, with the parameter that sets its size.
fn shipped(size: fn(&str) -> &'static str) -> Vec<String> {
    let names = column(&json(&["kernels"]), "kernel");
    let names = names.iter().map(|name| name.as_str().unwrap());
    Vec::from_iter(names.map(|name| format!("{name} --param {}", size(name))))
}

#[track_caller]
fn check(set: &str, launches: &[String]) {
    let limits = Agreement::of(set);
    let misses = (launches.iter()).flat_map(|launch| limits.misses(launch, three_times(launch)));
    assert_eq!(Vec::from_iter(misses), [""; 0]);
    limits.check_names(launches);
}
