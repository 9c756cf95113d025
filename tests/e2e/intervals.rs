//! What widens an interval, and the limits on coverage and width in `validation/limits.toml`.

use crate::accuracy::expand;
use crate::limits::section;
use crate::support::{Scratch, json, number, text};
use serde::Deserialize;
use serde_json::Value;

/// How many times the predicted time the upper end is.
fn reach(row: &Value) -> f64 {
    number(&row["high_ns"]) / number(&row["predicted_ns"])
}

fn predict(input: &str, flags: &[&str]) -> Value {
    let device = ["--device", "mi210"]
        .into_iter()
        .filter(|_| !flags.contains(&"--device"));
    let arguments = ["predict", input]
        .into_iter()
        .chain(device)
        .chain(flags.iter().copied());
    json(&arguments.collect::<Vec<_>>())["rows"][0].take()
}

fn described(body: &str, flags: &[&str]) -> Value {
    let folder = Scratch::new();
    let text = format!("format = 1\ngrid = 4194304\nbody = '{body}'\narrays.a.element = 8");
    predict(&folder.file("kernel.toml", text), flags)
}

#[test]
fn a_kernel_like_the_recorded_ones_has_the_narrowest_interval() {
    let stream = predict("stream-scale", &[]);
    let arithmetic = described("load a[i]; repeat 500 { fma_f64 }", &[]);
    for row in [&stream, &arithmetic] {
        assert_eq!(row["interval"], "cross-validated", "{row}");
    }
    assert!(reach(&stream) < 1.13 && reach(&arithmetic) > 1.15);
}

#[test]
fn an_uncalibrated_mechanism_counts_as_far_as_it_carries_the_time() {
    for engine in ["analytic", "sim"] {
        let bound = described("store a[2 * i]", &["--device", "mi100", "--engine", engine]);
        assert_eq!(bound["interval"], "extrapolated");
        assert!(bound["unvalidated"].to_string().contains("partial writes"));
        assert!(reach(&bound) > 1.4, "{bound}");
    }
    let hidden = described(
        "repeat 5000 { fma_f64 }; store a[2 * i]",
        &["--device", "mi100"],
    );
    // The MI210's fit has seen partial writes.
    for row in [hidden, described("store a[2 * i]", &[])] {
        assert_eq!(row["interval"], "cross-validated");
        assert_eq!(row["unvalidated"], serde_json::json!([]));
    }
}

#[test]
fn what_is_unvalidated_says_how_far_it_moves_the_time() {
    let shown = text(&["predict", "gather", "--device", "mi100"]);
    assert!(
        shown.contains("unvalidated: DRAM-sized strides (0.9"),
        "{shown}"
    );
    let row = predict("gather", &["--device", "mi100"]);
    let uncertainty = &row["uncertainties"][0];
    assert!(number(&uncertainty["low"]) < 1.0 && number(&uncertainty["high"]) < reach(&row));
    assert!(reach(&row) > number(&row["predicted_ns"]) / number(&row["low_ns"]));
}

#[test]
fn every_answer_for_an_uncalibrated_device_says_so() {
    let profile = "tests/fixtures/invented-profile.csv";
    let folder = Scratch::new();
    let card = folder.unfitted_device();
    let commands = [
        format!("predict copy --param n=4096 --device {card}"),
        format!("predict copy --param n=4096 --device {card} --engine sim"),
        format!("sweep copy --vary n=4096,8192 --device {card}"),
        format!("validate {profile} --device {card}"),
        format!("what-if {profile} --device mi210 --to {card}"),
        format!("what-if {profile} --device {card} --to mi210"),
    ];
    for command in commands {
        let output = json(&command.split(' ').collect::<Vec<_>>());
        let warnings = output["warnings"].to_string();
        assert!(warnings.contains("not calibrated"), "{command}: {warnings}");
    }
}

#[test]
fn a_file_that_changes_a_calibrated_device_is_as_unvalidated_as_a_setting() {
    let folder = Scratch::new();
    let device = |values: &str| {
        let file = folder.file(
            "card.toml",
            format!("format = 1\nextends = 'mi210'\n{values}"),
        );
        json(&["predict", "copy", "--device", &file])["rows"][0].take()
    };
    let changed = device("dram.bandwidth_gbs = { value = 9000, source = 'a plan' }");
    assert_eq!(changed["unvalidated"][0], "changed device parameters");
    assert_eq!(changed["interval"], "extrapolated");
    assert_eq!(device("")["interval"], "borrowed");
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Limit {
    inputs: String,
    covered_pct: [f64; 2],
    median_width_pct: f64,
}

impl Limit {
    fn rows(&self) -> Vec<Value> {
        let mut tables = expand(&self.inputs);
        tables.retain(|name| name.ends_with(".csv"));
        let arguments = ["validate"]
            .into_iter()
            .chain(tables.iter().map(String::as_str));
        let output = json(&arguments.collect::<Vec<_>>());
        output["rows"].as_array().unwrap().clone()
    }
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn coverage_and_width_are_within_their_limits() {
    let limits: Vec<Limit> = section("interval");
    let misses = limits.iter().filter_map(|limit| {
        let fields = ["low_ns", "predicted_ns", "high_ns", "measured_ns"];
        let times = |row: Value| fields.map(|field| number(&row[field]));
        let rows: Vec<_> = limit.rows().into_iter().map(times).collect();
        let inside =
            (rows.iter()).filter(|[low, _, high, measured]| (low..=high).contains(&measured));
        let covered = 100.0 * inside.count() as f64 / rows.len() as f64;
        let width = |[low, time, high, _]: &[f64; 4]| 50.0 * (high - low) / time;
        let mut widths: Vec<_> = rows.iter().map(width).collect();
        widths.sort_by(f64::total_cmp);
        let median = widths[widths.len() / 2];
        let figures = format!(
            "{}: {covered:.0}% of {} rows, ±{median:.1}%",
            limit.inputs,
            rows.len()
        );
        println!("{figures}");
        let [least, most] = limit.covered_pct;
        (!(least..=most).contains(&covered) || median > limit.median_width_pct).then_some(figures)
    });
    assert_eq!(misses.collect::<Vec<_>>(), [""; 0]);
}
