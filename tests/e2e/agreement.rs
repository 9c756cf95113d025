//! The engines against each other, and extrapolation against `--exact`.

use crate::random::Case;
use crate::support::json;
use serde_json::Value;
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
    let apart = times.iter().filter(|row| !is_within(0.15, row.1, row.2));
    assert_eq!(apart.count(), 0, "{times:?}");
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

/// How near the engines should be to each other, and the simulator to a whole run.
const NEAR: [f64; 2] = [0.15, 0.05];
const NEAR_IF_UNEVEN: [f64; 2] = [0.2, 0.08];

/// The shares of launches that are as near as that. Each launch has a name and those three times.
fn shares(times: &[(String, [f64; 3])], near: [f64; 2]) -> [f64; 2] {
    let mut within = [0.0; 2];
    for (name, [analytic, quick, exact]) in times {
        println!("{name}: {:.3} {:.3}", analytic / quick, quick / exact);
        within[0] += f64::from(is_within(near[0], *analytic, *quick));
        within[1] += f64::from(is_within(near[1], *quick, *exact));
    }
    println!("{within:?} of {}", times.len());
    within.map(|count| count / times.len() as f64)
}

#[test]
#[ignore = "simulates whole launches"]
fn most_random_kernels_agree() {
    let times = (0..30).map(|seed| {
        let job = Case::new(seed, 1 << 17).job(&[], &[]);
        let [quick, exact] =
            [false, true].map(|exact| Engine::Sim(Options::default().exact(exact)));
        let [analytic, quick] =
            [Engine::Analytic, quick].map(|engine| engine.predict(&job).unwrap());
        let whole = match quick.simulation.as_ref().unwrap().extrapolated {
            true => exact.predict(&job).unwrap().time,
            false => quick.time,
        };
        (
            seed.to_string(),
            [analytic.time, quick.time, whole].map(|time| time.0),
        )
    });
    let [engines, extrapolation] = shares(&times.collect::<Vec<_>>(), NEAR);
    assert!(engines >= 0.9 && extrapolation >= 0.9);
}

#[test]
#[ignore = "simulates whole launches"]
fn most_shipped_kernels_agree() {
    let kernels = json(&["kernels"]);
    let times = kernels["rows"].as_array().unwrap().iter().map(|kernel| {
        let name = kernel["kernel"].as_str().unwrap();
        let size = match name {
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
        let launch = format!("{name} --param {size}");
        let times = three_times(&launch);
        (launch, times)
    });
    let [engines, extrapolation] = shares(&times.collect::<Vec<_>>(), NEAR);
    assert!(engines >= 0.88 && extrapolation >= 0.9);
}

#[test]
#[ignore = "simulates whole launches"]
fn most_uneven_kernels_agree() {
    let names = "band border causal first-column guarded-loop half last-row lower one-lane one-wave \
                 pairs periodic plane power-law remainder slope solve triangle turns upper-rows";
    let times = names.split_whitespace().map(|name| {
        let launch = format!("@uneven/{name}.toml");
        let times = three_times(&launch);
        (launch, times)
    });
    let [engines, extrapolation] = shares(&times.collect::<Vec<_>>(), NEAR_IF_UNEVEN);
    assert!(engines >= 0.9 && extrapolation >= 0.9);
}
