//! What releases shipped or wrote, kept unchanged in `tests/released`, still compiles or opens.

use crate::support::{column, json, refusal, text};
use serde_json::Value;
use std::path::PathBuf;

#[allow(dead_code, reason = "they only have to compile")]
#[path = "../released/examples"]
mod examples {
    mod calibrate;
    mod compiled_kernel;
    mod find_padding;
    mod occupancy;
    mod predict_kernel;
    mod read_trace;
    mod simulate;
    mod validate;
    mod what_if;
}

/// Each with the start of its successor's name.
const RETIRED: [(&str, &str); 7] = [
    ("dram.stream_cost", "dram.row_"),
    ("dram.free_streams", "dram.row_"),
    ("dram.isolated_cost", "dram.row_"),
    ("profile.l2_imbalance", "l1."),
    ("queueing.own_matrix_exponent", "matrix.overlap"),
    ("sim.l1_requests", "l1.misses_in_flight"),
    ("sim.clock_response", "power.cap_w"),
];

fn files(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(PathBuf::from("tests/released").join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path().display().to_string());
    let files: Vec<_> = paths.filter(|path| path.ends_with(".toml")).collect();
    assert!(!files.is_empty(), "{folder}");
    files
}

#[test]
fn every_value_of_a_released_device_is_read_and_can_be_set() {
    for file in files("devices") {
        let written: Value = toml::from_str(&std::fs::read_to_string(&file).unwrap()).unwrap();
        let tables = written.as_object().unwrap().iter();
        let nested = tables.clone().flat_map(|(table, entries)| {
            let entries = entries.as_object().into_iter().flatten();
            entries.map(move |(key, entry)| (format!("{table}.{key}"), entry))
        });
        let entries = tables
            .map(|(key, entry)| (key.clone(), entry))
            .chain(nested);
        let values: Vec<_> = entries
            .filter_map(|(key, entry)| Some((key, entry.get("value")?.as_f64()?)))
            .map(|(key, value)| (key.replace("empirical.", ""), value))
            .filter(|(key, _)| RETIRED.iter().all(|(retired, _)| retired != key))
            .collect();
        let flags = values
            .iter()
            .map(|(key, value)| format!("--set={key}={value}"));
        let set: Vec<_> = ["devices".into(), "mi300x".into()]
            .into_iter()
            .chain(flags)
            .collect();
        for arguments in [
            vec!["devices", &file],
            set.iter().map(|word| &**word).collect(),
        ] {
            let output = json(&arguments);
            for (key, value) in &values {
                assert_eq!(output["device"]["parameters"][key], *value, "{file} {key}");
            }
        }
    }
}

#[test]
fn a_retired_key_is_gone_once_its_file_is_read_and_cannot_be_set() {
    let file = "tests/released/devices/mi100.toml";
    let shown = [
        text(&["devices", file]),
        json(&["predict", "copy", "--device", file]).to_string(),
    ];
    assert!(
        std::fs::read_to_string(file)
            .unwrap()
            .contains("stream_cost")
    );
    for (key, successor) in RETIRED {
        let name = key.split_once('.').unwrap().1;
        assert!(!shown[0].contains(&format!("{name} = ")) && !shown[1].contains(name));
        for (command, flag) in [("predict", "--set"), ("sweep", "--vary")] {
            let message = refusal(&[command, "copy", "--device", file, flag, &format!("{key}=1")]);
            assert!(
                message.contains(&format!("`{successor}")) && message.contains("taken over"),
                "{message}"
            );
        }
    }
}

#[test]
fn a_released_device_keeps_its_calibration() {
    let device = "tests/released/devices/gtx260.toml";
    let output = json(&["validate", "radixsort-gtx260", "--device", device]);
    assert_eq!(output["summary"]["seen_by_fit"]["count"], 48);
    let output = json(&[
        "predict",
        "copy",
        "--device",
        "tests/released/devices/mi100.toml",
    ]);
    let time = |field: &str| output["rows"][0][field].as_f64().unwrap();
    assert!(time("high_ns") / time("predicted_ns") > 1.134);
    assert_eq!(output["rows"][0]["interval"], "cross-validated");
}

#[test]
fn released_descriptions_and_cases_are_predicted() {
    let kernels = files("kernels").into_iter();
    let kernels = kernels.map(|file| json(&["predict", &file, "--device", "mi210"]));
    let cases = files("cases")
        .into_iter()
        .map(|file| json(&["validate", &file]));
    for output in kernels.chain(cases) {
        let times = column(&output, "predicted_ns");
        assert!(
            !times.is_empty() && times.iter().all(Value::is_f64),
            "{output}"
        );
    }
}

#[test]
fn a_released_launch_file_gives_its_launches() {
    let output = json(&["predict", "tests/released/launches/transposes.toml"]);
    assert_eq!(column(&output, "grid"), [524_288, 1_048_576, 1_048_576]);
    assert_eq!(column(&output, "launch"), ["cold", "warm", "warm"]);
    assert!(column(&output, "predicted_ns").iter().all(Value::is_f64));
}
