//! Every device key acts as it should in both engines, and a sweep gives at each value what a prediction
//! alone does.

use crate::support::{column, number, run};
use rayon::prelude::*;
use serde::Deserialize;
use std::collections::BTreeSet;
use wavecast::device::{Device, Value};
use wavecast::input::{Options, Workload};
use wavecast::study::{Axis, Engine, Sweep};

/// Small launches, which between them give each unit work.
const KERNELS: [(&str, &[(&str, &str)]); 4] = [
    (
        "tests/fixtures/every-key/every-unit.toml",
        &[("n", "16384")],
    ),
    ("tests/fixtures/every-key/gemm-lds.toml", &[("n", "128")]),
    ("l1-stride", &[("element", "16"), ("loads", "16")]),
    ("copy", &[("n", "1048576"), ("stride", "512")]),
];

/// Its own value between two others, as far as the device takes them.
fn values(device: &Device, key: &str, own: &Value) -> Vec<String> {
    let tried = match own {
        Value::Number(0.0) => vec!["0", "1", "64"],
        Value::Number(_) => vec!["0.5x", "1x", "2x"],
        _ => vec!["none", "xor", "0x1000:0x2000"],
    };
    let is_valid = |value: &&str| device.clone().set(key, value).is_ok();
    tried
        .into_iter()
        .filter(is_valid)
        .map(String::from)
        .collect()
}

#[test]
fn every_key_swept_in_either_order_gives_what_setting_it_does() {
    for (card, (kernel, params)) in ["mi210", "mi300x"]
        .into_iter()
        .flat_map(|card| KERNELS.map(|one| (card, one)))
    {
        let device = Device::shipped(card).unwrap();
        let options = (params.iter()).fold(
            Options::default().device(device.clone()),
            |options, (name, value)| options.param(name, value),
        );
        let workload = Workload::open(kernel, &options).unwrap();
        for parameter in device
            .parameters()
            .filter(|one| !one.key.starts_with("sim.") && !one.key.starts_with("library."))
        {
            let (key, mut values) = (
                parameter.key,
                values(&device, parameter.key, &parameter.value),
            );
            let time = |workload: Workload| {
                Some(
                    workload.predict(Engine::Analytic).unwrap().rows[0]
                        .prediction
                        .as_ref()?
                        .time,
                )
            };
            let alone = |value: &String| {
                time(Workload::open(kernel, &options.clone().set(key, value)).unwrap())
            };
            let mut wanted = Vec::from_iter(values.iter().map(alone));
            for _ in 0..2 {
                let points = Sweep::over([Axis::new(key, &values)])
                    .unwrap()
                    .run(workload.clone())
                    .unwrap()
                    .points;
                let swept = points
                    .iter()
                    .map(|point| Some(point.prediction.as_ref()?.time));
                assert_eq!(
                    Vec::from_iter(swept),
                    wanted,
                    "{kernel} on {card}: {key} = {values:?}"
                );
                let variants = values
                    .iter()
                    .map(|value| time(workload.at([(key, value)]).unwrap()));
                assert_eq!(
                    Vec::from_iter(variants),
                    wanted,
                    "{kernel} on {card}: {key} = {values:?}"
                );
                values.reverse();
                wanted.reverse();
            }
        }
    }
}

#[derive(Deserialize)]
struct Directions {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    input: String,
    #[serde(default)]
    slower: Vec<String>,
    #[serde(default)]
    changes: Vec<String>,
}

/// The only keys that act on a kernel's time in neither engine.
const WITHOUT_TIME: [&str; 8] = [
    "cu.max_workgroup",
    "dram.card_spread",
    "dram.size_gib",
    "host.link_gbs",
    "host.shares_memory",
    "l1.queue_instructions",
    "launch.profiling_cycles",
    "queueing.unstarted_share",
];

impl Case {
    fn settings(&self) -> impl Iterator<Item = (&str, &String)> {
        let all = self.slower.iter().chain(&self.changes);
        all.map(|setting| (setting.split_once('=').unwrap().0, setting))
    }

    fn faults(&self) -> Vec<String> {
        let predict = |engine: &str, flag: &str| {
            let output = run(&format!("predict {} --engine {engine} {flag}", self.input));
            let time: f64 = column(&output, "predicted_ns").iter().map(number).sum();
            (time, output["warnings"].to_string())
        };
        // The simulator refuses a profile and a library operator.
        let is_refused = self.input.contains(".csv")
            || self.settings().any(|(key, _)| key.starts_with("library."));
        let engines = &["analytic", "sim"][..if is_refused { 1 } else { 2 }];
        let before = Vec::from_iter(engines.iter().map(|engine| predict(engine, "").0));
        let mut faults = Vec::new();
        for (key, setting) in self.settings() {
            let mut acts = false;
            for (engine, before) in engines.iter().zip(&before) {
                let (after, warnings) = predict(engine, &format!("--set {setting}"));
                let is_right = match warnings.contains(&format!("`{key}` cannot change the time")) {
                    true => after == *before,
                    false if self.slower.contains(setting) => after > before * 1.003,
                    false => after != *before,
                };
                acts |= after != *before;
                faults.extend(
                    (!is_right).then(|| format!("{setting}, {engine}: {before} to {after}")),
                );
            }
            faults.extend(
                (acts == WITHOUT_TIME.contains(&key)).then(|| format!("{key} acts: {acts}")),
            );
        }
        faults
    }
}

#[test]
fn every_key_acts_in_its_direction_in_both_engines_or_says_why_not() {
    let text = std::fs::read_to_string("tests/fixtures/every-key/directions.toml").unwrap();
    let Directions { case: cases } = toml::from_str(&text).unwrap();
    let tried: BTreeSet<_> = cases
        .iter()
        .flat_map(Case::settings)
        .map(|(key, _)| key)
        .collect();
    let device = Device::shipped("mi300x").unwrap();
    assert_eq!(tried, device.parameters().map(|own| own.key).collect());
    let faults: Vec<_> = cases.par_iter().flat_map(Case::faults).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}
