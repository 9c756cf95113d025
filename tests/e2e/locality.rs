//! Kernels whose workgroups share lines, against the whole simulation.

use crate::limits::section;
use crate::support::{column, number, run};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

const COUNTERS: [&str; 3] = ["FETCH_SIZE", "WRITE_SIZE", "TCP_TCC_READ_REQ_sum"];

/// Factors, either way.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Limits {
    counters: f64,
    time: f64,
    sampled_time: f64,
    /// By launch and figure.
    exceptions: BTreeMap<String, BTreeMap<String, f64>>,
}

fn command(verb: &str, launch: &str, engine: &str) -> Value {
    run(&format!(
        "{verb} tests/fixtures/locality/{launch} --engine {engine}"
    ))
}

fn apart(a: &Value, b: &Value) -> f64 {
    ((number(a) + 1.0) / (number(b) + 1.0)).ln().abs().exp()
}

/// The figures of a cold launch that are past their limits, or no longer need their exceptions.
fn misses(launch: &str) -> Vec<String> {
    let limits: Limits = section("locality");
    let row = |engine| {
        let cold = format!("{launch} --launch cold");
        command("predict", &cold, engine)["rows"][0].take()
    };
    let (analytic, sampled) = (row("analytic"), row("sim"));
    let exact = match sampled["simulation"]["extrapolated"].as_bool().unwrap() {
        true => row("sim --exact"),
        false => sampled.clone(),
    };
    assert_eq!(analytic["reuse_method"], "affine", "{launch}");
    let time = |row: &Value| apart(&row["predicted_ns"], &exact["predicted_ns"]);
    let counter = |name| apart(&analytic["counters"][name], &exact["counters"][name]);
    let mut figures = Vec::from(COUNTERS.map(|name| (name, counter(name), limits.counters)));
    figures.push(("time", time(&analytic), limits.time));
    figures.push(("sampled_time", time(&sampled), limits.sampled_time));
    println!("{launch}: {figures:.2?}");
    let misses = figures.into_iter().filter(|&(name, figure, limit)| {
        match limits.exceptions.get(launch).and_then(|own| own.get(name)) {
            Some(&own) => figure <= limit || figure > own,
            None => figure > limit,
        }
    });
    Vec::from_iter(misses.map(|(name, figure, _)| format!("{launch}: {name} {figure:.3}")))
}

fn check(kernels: &[&str]) {
    let launches = (kernels.iter())
        .flat_map(|kernel| ["mi210", "mi300x"].map(|card| format!("{kernel} --device {card}")));
    let misses = Vec::from_iter(launches.flat_map(|launch| misses(&launch)));
    assert_eq!(misses, [""; 0]);
}

#[test]
fn halos_and_mirrors_agree_with_the_whole_simulation() {
    check(&["halo.toml", "mirror.toml"]);
}

#[test]
#[ignore = "simulates whole launches"]
fn panels_and_products_agree_with_the_whole_simulation() {
    check(&["panels.toml", "product-flat.toml --param depth=272"]);
}

#[test]
#[ignore = "simulates whole launches"]
fn a_triangular_product_agrees_with_the_whole_simulation() {
    check(&["triangular.toml"]);
}

#[test]
fn a_product_is_the_same_on_either_grid_and_smooth_in_its_size() {
    let [flat, grid] = ["flat", "grid"].map(|kind| {
        let launch = format!("product-{kind}.toml --device mi210 --launch cold --vary t=60..64");
        command("sweep", &launch, "analytic")
    });
    let times = column(&flat, "predicted_ns");
    for (flat, grid) in times.iter().zip(&column(&grid, "predicted_ns")) {
        assert!(apart(flat, grid) < 1.01, "{flat} {grid}");
    }
    // All five take the same number of dispatch rounds.
    assert!(
        times
            .windows(2)
            .all(|pair| apart(&pair[0], &pair[1]) < 1.05)
    );
    for (tiles, counters) in (60..).zip(column(&flat, "counters")) {
        let read = f64::from(2 * 16 * tiles * 1040 * 4) / 1024.0;
        let fetched = number(&counters["FETCH_SIZE"]) / read;
        assert!((0.99..1.3).contains(&fetched), "{tiles}: {fetched}");
    }
}

#[test]
fn the_engines_agree_on_a_small_l1_and_on_lines_that_are_written_bit_by_bit() {
    for launch in [
        "halo.toml --device mi210 --vary l1.size_kib=1,4,16",
        "strided.toml --device mi210 --param op=write --vary stride=8193",
    ] {
        let times = |engine| column(&command("sweep", launch, engine), "predicted_ns");
        for (analytic, simulated) in times("analytic").iter().zip(&times("sim")) {
            assert!(
                apart(analytic, simulated) < 1.2,
                "{launch}: {analytic} {simulated}"
            );
        }
    }
}
