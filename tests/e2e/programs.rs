//! Whole programs: launch files in measurement tables, and what their launches leave each other.

use crate::limits;
use crate::support::{Scratch, column, data, number, refusal, run};
use serde_json::Value;
use std::collections::BTreeMap;

/// A copy, and then a transpose of other arrays.
const PROGRAM: &str = r#"format = 1
device = "mi210"

[parameters]
n = 262144
side = 256

[[launch]]
source = "copy.s"
grid = "n"
workgroup = 256
args = { 3 = "n" }
repeat = 2

[[launch]]
source = "transpose.s"
kernel = "tiled<1>"
grid = ["side", "side"]
workgroup = [32, 32]
args = { 2 = "side" }
kind = "queued"
"#;

fn program(folder: &Scratch, text: &str) -> String {
    for name in ["copy.s", "transpose.s"] {
        std::fs::copy(format!("examples/hip/{name}"), folder.path(name)).unwrap();
    }
    folder.file("app.toml", text)
}

fn sum(output: &Value, field: &str) -> f64 {
    column(output, field).iter().map(number).sum()
}

#[test]
fn a_row_that_names_a_launch_file_is_the_sum_of_its_launches() {
    let folder = Scratch::new();
    let file = program(&folder, PROGRAM);
    let rows = "device,kernel,side,time_ns\nmi210,app.toml,256,8000\nmi210,app.toml,2048,50000\n";
    let table = folder.file("times.csv", rows);
    let launches = run(&format!("predict {file} --param side=2048"));
    for command in ["predict", "validate", "calibrate --fit none"] {
        let row = &run(&format!("{command} {table}"))["rows"][1];
        let ratio = number(&row["predicted_ns"]) / sum(&launches, "predicted_ns");
        assert!((ratio - 1.0).abs() < 1e-9, "{command}: {ratio}");
        assert_eq!(
            (&row["kernel"], &row["params"]["side"]),
            (&"app".into(), &2048.into())
        );
    }
    let swept = run(&format!(
        "sweep {file} --vary side=256,512,2048 --measured {table}"
    ));
    assert_eq!(
        column(&swept, "measured_ns"),
        [8000.0.into(), Value::Null, 50000.0.into()]
    );

    let misspelt = folder.file("sides.csv", rows.replace("side", "sides"));
    let message = refusal(&["validate", &misspelt]);
    assert!(
        message.contains("sides.csv:2") && message.contains("`sides`; choose from n, side"),
        "{message}"
    );
}

#[test]
fn a_launch_finds_the_caches_as_the_others_left_them() {
    let folder = Scratch::new();
    let file = program(&folder, PROGRAM);
    for engine in ["analytic", "sim"] {
        let fetched = |side: u32| {
            let output = run(&format!(
                "predict {file} --param side={side} --param n=65536 --engine {engine}"
            ));
            [0, 1].map(|row| number(&output["rows"][row]["counters"]["FETCH_SIZE"]))
        };
        // The copy reads 512 KiB, which only a large transpose pushes out. Its repeat finds them again.
        let ([small, _], [large, repeat]) = (fetched(64), fetched(2048));
        assert!(
            small < 8.0 && repeat < 8.0 && large > 500.0,
            "{engine}: {small} {large} {repeat}"
        );
    }
}

#[test]
fn one_word_takes_its_updates_in_turn_from_all_dies() {
    for device in ["mi210", "mi300x"] {
        let flags =
            format!("--device {device} --param bins=1 --param n=262144 --set l2.atomic_line_ns=10");
        for engine in ["analytic", "sim"] {
            let row = &run(&format!("predict histogram {flags} --engine {engine}"))["rows"][0];
            let each = number(&row["predicted_ns"]) / 262_144.0;
            assert!((9.8..10.3).contains(&each), "{device} {engine}: {each}");
        }
    }
    let unrecorded = run("predict histogram --device mi210 --param bins=1");
    assert!(
        unrecorded["rows"][0]["unvalidated"]
            .to_string()
            .contains("atomics on one line")
    );
}

#[test]
fn no_interval_reaches_beyond_the_peak_bandwidth() {
    let row = &run(
        "predict stream-read --device mi210 --param n=400000000 --set dram.card_spread=1",
    )["rows"][0];
    let rate = 1024.0 * number(&row["counters"]["FETCH_SIZE"]) / number(&row["low_ns"]);
    assert!((rate / 1638.4 - 1.0).abs() < 1e-3, "{rate}");
}

#[test]
#[ignore = "needs clang-19"]
fn fences_and_single_precision_sums_in_the_lds_take_their_time() {
    let time = |flags: String| {
        let command =
            format!("predict tests/fixtures/values/{flags} --compiler clang-19 --workgroup 256");
        number(&run(&command)["rows"][0]["predicted_ns"])
    };
    for engine in ["analytic", "sim"] {
        let [all, few] = [304, 8].map(|releasers| {
            time(format!("release.hip --device mi300x --grid 77824 --arg count=2 --arg releasers={releasers} --engine {engine}"))
        });
        // A round was measured to take 7.1 µs more.
        assert!(
            (4e3..11e3).contains(&((all - few) / 2.0)),
            "{engine}: {all} {few}"
        );
        let [floats, doubles] = ["floats", "doubles"].map(|kernel| {
            time(format!("lds-sums.hip --device mi250x --grid 262144 --arg rounds=256 --compiler-flag=-munsafe-fp-atomics --kernel {kernel} --engine {engine}"))
        });
        assert!(floats > 2.0 * doubles, "{engine}: {floats} {doubles}");
    }
}

/// For each recorded program: the errors of its rows, fitted and held out.
#[derive(Default)]
pub struct Scores {
    errors: BTreeMap<String, Vec<[f64; 2]>>,
    /// For each row, whether its interval holds it, and that interval's high end over its low one.
    intervals: Vec<(bool, f64)>,
}

impl Scores {
    /// Takes them from the output of a shipped device's calibration.
    pub fn add(&mut self, calibration: &Value) {
        let rows = calibration["rows"].as_array().unwrap().iter();
        for row in rows.filter(|row| row["case"].as_str().unwrap().starts_with(&data("programs"))) {
            let [measured, fitted, held_out, low, high] = [
                "measured_ns",
                "predicted_ns",
                "held_out_ns",
                "low_ns",
                "high_ns",
            ]
            .map(|field| number(&row[field]));
            let errors = self
                .errors
                .entry(row["kernel"].as_str().unwrap().to_owned())
                .or_default();
            errors.push([fitted, held_out].map(|time| 100.0 * (time / measured - 1.0).abs()));
            self.intervals
                .push(((low..=high).contains(&measured), high / low));
        }
    }

    pub fn check(mut self) {
        let mean = |rows: &[[f64; 2]], kind: usize| {
            rows.iter().map(|row| row[kind]).sum::<f64>() / rows.len() as f64
        };
        let programs = Vec::from_iter(
            self.errors
                .values()
                .map(|rows| [mean(rows, 0), mean(rows, 1)]),
        );
        assert_eq!(programs.len(), 27);
        for (name, [fitted, held_out]) in self.errors.keys().zip(&programs) {
            println!("{name}: {fitted:.1}%, and {held_out:.1}% held out");
        }
        self.intervals.sort_by(|a, b| a.1.total_cmp(&b.1));
        let outside = self.intervals.iter().filter(|row| !row.0).count();
        let figures = [
            ("mean", mean(&programs, 0)),
            ("held_out", mean(&programs, 1)),
            (
                "worst",
                programs.iter().map(|own| own[0]).fold(0.0, f64::max),
            ),
            (
                "outside",
                100.0 * outside as f64 / self.intervals.len() as f64,
            ),
            (
                "median_width",
                100.0 * (self.intervals[self.intervals.len() / 2].1 - 1.0),
            ),
        ];
        limits::check("programs", figures);
    }
}
