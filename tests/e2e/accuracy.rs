//! The limits in `validation/limits.toml`. With `--nocapture` the figures are printed too.

use crate::support::{data, json};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use wavecast::Resources;
use wavecast::device::Device;
use wavecast::hardware::Occupancy;

#[derive(Deserialize)]
struct Limits {
    limit: Vec<Limit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Limit {
    inputs: Vec<String>,
    #[serde(default)]
    flags: Vec<String>,
    #[serde(default)]
    by_group: bool,
    mean_pct: Option<f64>,
    #[serde(default)]
    counters: BTreeMap<String, f64>,
}

fn expand(input: &str) -> Vec<String> {
    let Some(path) = input.strip_prefix("data:").map(data) else {
        return vec![input.to_owned()];
    };
    let Some(start) = path.strip_suffix('*') else {
        return vec![path];
    };
    let folder = std::fs::read_dir(start.rsplit_once('/').unwrap().0).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path().display().to_string());
    paths.filter(|path| path.starts_with(start)).collect()
}

impl Limit {
    fn is_bundled(&self) -> bool {
        !self.inputs.iter().any(|input| input.contains('/'))
    }

    /// What is past its limit.
    fn misses(&self) -> Vec<String> {
        let inputs: Vec<_> = self.inputs.iter().flat_map(|input| expand(input)).collect();
        assert!(!inputs.is_empty(), "nothing matches {:?}", self.inputs);
        let arguments = inputs.iter().chain(&self.flags).map(String::as_str);
        let output = json(
            &["validate"]
                .into_iter()
                .chain(arguments)
                .collect::<Vec<_>>(),
        );
        let (name, mut misses) = (self.inputs.join(", "), Vec::new());
        if let Some(most) = self.mean_pct {
            let mean = self.print_errors(&name, &output["summary"]);
            misses.extend((mean > most).then(|| format!("{name}: {mean:.2}% in time")));
        }
        for case in output["summary"]["cases"].as_array().unwrap() {
            for (counter, &most) in &self.counters {
                let mut compared = case["counters"].as_array().unwrap().iter();
                let found = compared.find(|found| found["name"] == *counter);
                let worst = found.expect(counter)["errors"]["worst_pct"]
                    .as_f64()
                    .unwrap();
                println!("    {counter}: {worst:.1}");
                misses.extend((worst > most).then(|| format!("{name}: {worst:.2}% in {counter}")));
            }
        }
        misses
    }

    fn print_errors(&self, name: &str, summary: &Value) -> f64 {
        let over = if self.by_group { "_by_group" } else { "" };
        let figure =
            |of: &str, field: &str| summary[format!("{of}{over}")][field].as_f64().unwrap();
        let [count, mean, median, p90, worst] =
            ["count", "mean_pct", "median_pct", "p90_pct", "worst_pct"]
                .map(|field| figure("model", field));
        let roofline = figure("roofline", "mean_pct");
        println!(
            "| {name} {} | {count} | {mean:.1} | {median:.1} | {p90:.1} | {worst:.1} | {roofline:.0} |",
            self.flags.join(" ")
        );
        mean
    }
}

fn check(bundled: bool) {
    let limits: Limits = toml::from_str(include_str!("../../validation/limits.toml")).unwrap();
    let chosen = limits
        .limit
        .iter()
        .filter(|limit| limit.is_bundled() == bundled);
    let misses: Vec<_> = chosen.flat_map(Limit::misses).collect();
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn the_bundled_cases_are_within_their_limits() {
    check(true);
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn the_recordings_are_within_their_limits() {
    check(false);
}

#[test]
fn few_values_are_fitted() {
    for (name, most) in [("mi100", 35), ("mi210", 35), ("gtx260", 4), ("mi300x", 0)] {
        let device = Device::shipped(name).unwrap();
        let fitted = device
            .parameters()
            .filter(|parameter| parameter.is_fitted());
        let (simulator, analytic): (Vec<_>, Vec<_>) =
            fitted.partition(|parameter| parameter.key.starts_with("sim."));
        assert!(analytic.len() + simulator.len() <= most, "{name}");
        assert!(simulator.len() <= 5, "{name}");
    }
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn the_compilers_occupancy_is_reproduced() {
    let mut table = csv::Reader::from_path(data("occupancy-llvm.csv")).unwrap();
    let rows: Vec<(String, [u32; 6])> = table.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 600);
    for (arch, row @ [workgroup, vgprs, agprs, sgprs, lds_bytes, printed]) in rows {
        let mut devices = Device::all_shipped().iter();
        let device = devices.find(|device| device.arch().name() == arch).unwrap();
        let mut held = Resources::default();
        (held.vgprs, held.agprs, held.sgprs, held.lds_bytes) = (vgprs, agprs, sgprs, lds_bytes);
        let figure = Occupancy::of(device, workgroup, held).compiler_waves_per_simd;
        assert_eq!(figure, Some(printed), "{arch} {row:?}");
    }
}
