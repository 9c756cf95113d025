//! The limits in `validation/limits.toml`. With `--nocapture` the figures are printed too.

use crate::limits::{miss, section};
use crate::support::{data, json};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use wavecast::Resources;
use wavecast::device::Device;
use wavecast::hardware::Occupancy;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HeldOut {
    device: String,
    inputs: String,
    mean_pct: f64,
    covered_pct: Option<[f64; 2]>,
}

/// Checks the summary of a shipped device's calibration.
pub fn check_held_out(device: &str, summary: &Value) {
    let limits = section::<Vec<HeldOut>>("held_out").into_iter();
    let misses = limits
        .filter(|limit| limit.device == device)
        .filter_map(|limit| {
            let wanted = expand(&limit.inputs);
            let (mut groups, mut total, mut covered) = (0.0, 0.0, 0.0);
            for input in summary["inputs"].as_array().unwrap() {
                if wanted.iter().any(|name| input["name"] == *name) {
                    let figure = |field: &str| input["held_out"][field].as_f64().unwrap();
                    groups += figure("count");
                    total += figure("count") * figure("mean_pct");
                    covered += figure("count") * input["coverage"].as_f64().unwrap_or_default();
                }
            }
            assert!(groups > 0.0, "nothing matches {}", limit.inputs);
            let (mean, covered) = (total / groups, 100.0 * covered / groups);
            let figures = format!(
                "{device} {}: {mean:.2}, {covered:.0}% covered",
                limit.inputs
            );
            println!("{figures}");
            let [least, most] = limit.covered_pct.unwrap_or([0.0, 100.0]);
            let is_off = !(least..=most).contains(&covered);
            miss(&limit.inputs, mean, limit.mean_pct).or(is_off.then_some(figures))
        });
    assert_eq!(misses.collect::<Vec<_>>(), [""; 0], "held out on {device}");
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
    p90_pct: Option<f64>,
    #[serde(default)]
    counters: BTreeMap<String, f64>,
    power_pct: Option<f64>,
    clock_pct: Option<f64>,
}

pub fn expand(input: &str) -> Vec<String> {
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
            let [mean, p90] = self.print_errors(&name, &output["summary"]);
            misses.extend(miss(&format!("{name}, mean"), mean, most));
            misses.extend(miss(&format!("{name}, 90th"), p90, self.p90_pct.unwrap()));
        }
        for (field, most) in [("power", self.power_pct), ("clock", self.clock_pct)] {
            let mean = output["summary"][field]["mean_pct"].as_f64();
            misses.extend(
                most.and_then(|most| miss(&format!("{name}, {field}"), mean.unwrap(), most)),
            );
        }
        for case in output["summary"]["cases"].as_array().unwrap() {
            for (counter, &most) in &self.counters {
                let mut compared = case["counters"].as_array().unwrap().iter();
                let found = compared.find(|found| found["name"] == *counter);
                let worst = found.expect(counter)["errors"]["worst_pct"]
                    .as_f64()
                    .unwrap();
                println!("    {counter}: {worst:.2}");
                misses.extend((worst > most).then(|| format!("{name}: {worst:.2}% in {counter}")));
            }
        }
        misses
    }

    fn print_errors(&self, name: &str, summary: &Value) -> [f64; 2] {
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
        [mean, p90]
    }
}

fn check(bundled: bool) {
    let limits = section::<Vec<Limit>>("limit");
    let chosen = limits.iter().filter(|limit| limit.is_bundled() == bundled);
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
    for (name, most) in [
        ("mi100", 35),
        ("mi210", 35),
        ("gtx260", 4),
        ("mi300x", 22),
        ("mi300a", 22),
        ("mi350x", 2),
    ] {
        let device = Device::shipped(name).unwrap();
        // Its successors take some over from the MI300X.
        let parent = Device::shipped("mi300x").unwrap();
        let fitted = (device.parameters().zip(parent.parameters()))
            .filter(|(own, theirs)| {
                name == "mi300x" || own.value != theirs.value || own.source != theirs.source
            })
            .filter_map(|(own, _)| own.is_fitted().then_some(own));
        // The energies have recorded watts and clocks of their own.
        let (energies, fitted): (Vec<_>, Vec<_>) =
            fitted.partition(|parameter| parameter.unit == "pJ");
        assert!(energies.len() <= 9, "{name}");
        // So have the libraries' values.
        let (library, fitted): (Vec<_>, Vec<_>) =
            (fitted.into_iter()).partition(|parameter| parameter.key.starts_with("library."));
        assert!(library.len() <= 12, "{name}");
        let fitted = fitted.into_iter();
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
