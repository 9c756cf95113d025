//! The shape of each command's JSON, and one table of predicted times.
//!
//! A change that is meant to move either updates them with `INSTA_UPDATE=always cargo test --test
//! e2e snapshots`, and the diff shows what moved.

use crate::support::{column, number, run};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// Objects whose names depend on the input or the device, and not on the command.
const MAPS: [&str; 3] = ["counters", "parameters", "params"];
const PROFILE: &str = "tests/fixtures/invented-profile.csv --device mi210";
const ASSEMBLY: &str = "examples/hip/copy.s --device mi210 --grid 65536 --workgroup 256";

/// The types that are found at each path, over all items of the lists on the way.
type Shape = BTreeMap<String, BTreeSet<&'static str>>;

fn add(shape: &mut Shape, path: &str, value: &Value) {
    let kind = match value {
        Value::Object(fields) if !fields.is_empty() => {
            let is_map = MAPS.iter().any(|name| path.ends_with(name));
            for (name, field) in fields {
                let name = if is_map { "*" } else { name };
                add(shape, &format!("{path}.{name}"), field);
            }
            return;
        }
        Value::Array(items) if !items.is_empty() => {
            return (items.iter()).for_each(|item| add(shape, &format!("{path}[]"), item));
        }
        Value::Object(_) | Value::Array(_) => "empty",
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "text",
    };
    shape.entry(path.to_owned()).or_default().insert(kind);
}

#[test]
fn shapes() {
    let commands = [
        ("predict", "copy --device mi210 --param n=65536"),
        (
            "predict",
            "gather --device mi100 --param n=65536 --engine sim",
        ),
        ("predict", "strided-read --device mi210 --param stride=1024"),
        ("predict", PROFILE),
        ("predict", &format!("{ASSEMBLY} --arg 3=65000")),
        ("listing", &format!("{ASSEMBLY} --arg 3=65000 --listing")),
        ("validate", ""),
        ("validate", "vcopy-mi100-counters --engine both"),
        ("sweep", "strided-read --device mi210 --vary stride=1..33"),
        ("sweep", "copy --device mi210 --vary cus=1x,2x --cost cus"),
        ("sweep", "radixsort-gtx260 --vary cus=1x,2x --shard 2/2"),
        ("what-if", &format!("{PROFILE} --to mi300x")),
        ("what-if", "vcopy-mi100-counters --set cus=2x --vgprs 128"),
        ("compare", "transpose transpose-padded --device mi210"),
        ("calibrate", "radixsort-gtx260"),
        ("inspect", PROFILE),
        ("inspect", "examples/hip/copy.s"),
        ("occupancy", "--device mi210 --vgprs 40 --lds 13100"),
        ("counters", "--device mi210"),
        ("devices", ""),
        ("devices", "mi210"),
        ("kernels", ""),
        ("kernels", "copy"),
    ];
    let mut shapes = BTreeMap::<_, Shape>::new();
    for (name, arguments) in commands {
        let output = run(&format!(
            "{} {arguments}",
            name.replace("listing", "predict")
        ));
        add(shapes.entry(name).or_default(), "", &output);
    }
    for (name, shape) in shapes {
        let line = |(path, kinds): (String, _)| {
            format!("{}: {}\n", &path[1..], Vec::from_iter(kinds).join(" or "))
        };
        insta::assert_snapshot!(name, String::from_iter(shape.into_iter().map(line)));
    }
}

#[test]
fn names() {
    let row = |device: &str| {
        let output = run(&format!("predict copy --device {device}"));
        let counters = output["rows"][0]["counters"].as_object().unwrap().keys();
        let first = counters.filter(|name| !name.ends_with(']') || name.ends_with("[0]"));
        String::from_iter(first.map(|name| format!("{device} counts {name}\n")))
    };
    let device = run("devices mi210");
    let keys = device["device"]["parameters"].as_object().unwrap().keys();
    let keys = keys.map(|key| format!("a device has {key}\n"));
    let counters = ["gtx260", "mi100", "mi210", "mi300x"].map(row);
    insta::assert_snapshot!(String::from_iter(keys.chain(counters)));
}

#[test]
fn times() {
    let kernels = column(&run("kernels"), "kernel");
    let devices = ["mi100", "mi210", "mi210 --engine sim", "mi300x"];
    let shipped = kernels.iter().flat_map(|kernel| {
        devices.map(|device| format!("{} --device {device}", kernel.as_str().unwrap()))
    });
    let others = [
        "copy --device gtx260",
        "copy --device gtx260 --engine sim",
        "copy --device mi100 --engine sim --launch cold",
        "copy --device mi300a --engine sim --exact",
        "copy --device mi200 --launch queued",
        "stream-read --device mi100 --set dram.crowding=2x",
        "examples/row-sum.toml --device mi250x",
        &format!("{ASSEMBLY} --arg 3=65000"),
        PROFILE,
        &PROFILE.replace("mi210", "mi300x"),
    ];
    let mut table = format!("{:>12} {:>6}  {:8}  launch\n", "µs", "up to", "bound");
    for launch in shipped.chain(others.map(str::to_owned)) {
        for row in run(&format!("predict {launch}"))["rows"]
            .as_array()
            .unwrap()
        {
            let (time, bound) = (number(&row["predicted_ns"]), row["bound"].as_str().unwrap());
            let (reach, time) = (number(&row["high_ns"]) / time, time / 1e3);
            writeln!(table, "{time:12.2} {reach:5.2}x  {bound:8}  {launch}").unwrap();
        }
    }
    insta::assert_snapshot!(table);
}
