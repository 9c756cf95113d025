//! The JSON of every command, over the bundled cases and the shipped kernels.
//!
//! A change that is meant to move a prediction updates these with `INSTA_UPDATE=always cargo test
//! --test e2e snapshots`, and the diff shows what moved.

use crate::support::{column, json};
use serde_json::{Map, Value};
use std::fmt::Write;

/// What is kept of the rows after the first, beside a digest of the whole row.
const BRIEF: [&str; 5] = ["kernel", "params", "predicted_ns", "high_ns", "bound"];

/// Nine digits, since the last ones depend on the platform's maths library.
fn rounded(value: &Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => {
            let digits = format!("{:.8e}", number.as_f64().unwrap());
            digits.parse::<f64>().unwrap().into()
        }
        Value::Array(items) => items.iter().map(rounded).collect(),
        Value::Object(fields) => (fields.iter())
            .map(|(name, field)| (name.clone(), rounded(field)))
            .collect(),
        other => other.clone(),
    }
}

fn brief(row: &Value) -> Value {
    let digest = (row.to_string().bytes()).fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    let known = BRIEF.map(|name| Some((name.to_owned(), row.get(name)?.clone())));
    let mut kept: Map<_, _> = known.into_iter().flatten().collect();
    kept.insert("digest".into(), format!("{digest:08x}").into());
    kept.into()
}

/// A line for each field and row. The devices' values have a snapshot of their own.
fn transcript(commands: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::new();
    for command in commands {
        let command = command.as_ref();
        writeln!(text, "$ wavecast {command}").unwrap();
        let output = rounded(&json(&command.split(' ').collect::<Vec<_>>()));
        let name = |device: &Value| device["name"].clone();
        for (field, value) in output.as_object().unwrap() {
            let items = || value.as_array().unwrap().iter();
            let lines: Vec<Value> = match field.as_str() {
                "version" => continue,
                "device" => vec![name(value)],
                "devices" => vec![items().map(name).collect()],
                "rows" if !command.starts_with("devices") => {
                    let later = items().skip(1).map(brief);
                    items().take(1).cloned().chain(later).collect()
                }
                _ => vec![value.clone()],
            };
            for line in lines {
                writeln!(text, "{field}: {line}").unwrap();
            }
        }
    }
    text
}

fn shipped(command: &str, field: &str) -> Vec<String> {
    let names = column(&json(&[command]), field).into_iter();
    names.map(|name| name.as_str().unwrap().into()).collect()
}

fn for_each_kernel(flags: &str) -> String {
    let kernels = shipped("kernels", "kernel").into_iter();
    transcript(kernels.map(|kernel| format!("predict {kernel} {flags}")))
}

fn for_each_case(command: &str, flags: &str) -> String {
    let cases = wavecast::input::BUNDLED_CASES.iter();
    transcript(cases.map(|case| format!("{command} {case}{flags}")))
}

#[test]
fn predict_shipped_kernels() {
    for device in ["mi100", "mi210", "mi300x"] {
        let text = for_each_kernel(&format!("--device {device}"));
        insta::assert_snapshot!(format!("predict_on_{device}"), text);
    }
}

#[test]
fn simulate_shipped_kernels() {
    insta::assert_snapshot!(for_each_kernel("--device mi210 --engine sim"));
}

#[test]
fn predict_other_launches() {
    insta::assert_snapshot!(transcript([
        "predict copy --device gtx260",
        "predict copy --device gtx260 --engine sim",
        "predict copy --device mi100 --engine sim --launch cold",
        "predict copy --device mi300a --engine sim --exact",
        "predict copy --device mi200 --launch queued --set profile.unseen_work=0",
        "predict stream-read --device mi100 --set dram.crowding=2x --set launch.axis_cycles=3",
        "predict examples/row-sum.toml --device mi250x",
        "predict examples/hip/copy.s --device mi210 --grid 65536 --workgroup 256 --arg 3=65000",
        "predict examples/hip/copy.s --device mi210 --grid 64 --workgroup 64 --arg 3=9 --listing",
        "predict tests/fixtures/invented-profile.csv --device mi100",
        "predict tests/fixtures/invented-profile.csv --device mi300x",
        "predict radixsort-gtx260",
    ]));
}

#[test]
fn validate() {
    insta::assert_snapshot!(transcript([
        "validate",
        "validate vcopy-mi100-counters vcopy-mi100-channels --engine both",
    ]));
}

#[test]
fn inspect() {
    insta::assert_snapshot!(for_each_case("inspect", ""));
}

#[test]
fn what_if() {
    let faster = for_each_case("what-if", " --set dram.bandwidth_gbs=1.2x");
    let moved = transcript([
        "what-if vcopy-mi100-counters --to mi210 --vgprs 128",
        "what-if tests/fixtures/invented-profile.csv --device mi210 --to mi100",
        "what-if tests/fixtures/invented-profile.csv --device mi100 --to mi300x",
    ]);
    insta::assert_snapshot!(faster + &moved);
}

#[test]
fn sweep() {
    insta::assert_snapshot!(transcript([
        "sweep strided-read --device mi210 --vary stride=1..33",
        "sweep mixbench --device mi100 --vary type=float,double --vary cus=1x,2x",
        "sweep radixsort-gtx260 --vary profile.unseen_work=0,1 --shard 2/2",
    ]));
}

#[test]
fn calibrate() {
    insta::assert_snapshot!(transcript([
        "calibrate radixsort-gtx260",
        "calibrate vcopy-mi100-counters mixbench-mi100-times --fit launch.warm_ns,dram.crowding",
    ]));
}

#[test]
fn occupancy_and_counters() {
    let devices = shipped("devices", "device").into_iter();
    insta::assert_snapshot!(transcript(devices.flat_map(|device| [
        format!("occupancy --device {device} --vgprs 40 --lds 13100"),
        format!("counters --device {device}"),
    ])));
}

#[test]
fn devices() {
    insta::assert_snapshot!(transcript(["devices", "devices mi210"]));
}

#[test]
fn kernels() {
    insta::assert_snapshot!(transcript(["kernels", "kernels copy"]));
}
