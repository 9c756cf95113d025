//! Launch files.

use crate::support::{Scratch, column, number, refusal, run, text};
use serde_json::Value;

const APPLICATION: &str = r#"format = 1
device = "mi210"
source = "transpose.s"

[parameters]
side = 1024
cells = "side * side"

[[launch]]
source = "copy.s"
grid = "cells"
workgroup = 256
args = { 3 = "cells" }
kind = "cold"

[[launch]]
kernel = "tiled<1>"
grid = ["side", "side"]
workgroup = [32, 32]
args = { 2 = "side" }
repeat = 3
"#;

fn application(folder: &Scratch, text: &str) -> String {
    for name in ["copy.s", "transpose.s"] {
        std::fs::copy(format!("examples/hip/{name}"), folder.path(name)).unwrap();
    }
    folder.file("app.toml", text)
}

fn total(output: &Value) -> f64 {
    column(output, "predicted_ns").iter().map(number).sum()
}

#[test]
fn every_command_takes_one_and_counts_its_repeats() {
    let folder = Scratch::new();
    let file = application(&folder, APPLICATION);
    let predicted = run(&format!("predict {file} --param side=2048"));
    let alone = run(
        "predict examples/hip/copy.s --device mi210 --grid 1<<22 --workgroup 256 --arg 3=1<<22 --launch cold",
    );
    assert_eq!(
        column(&predicted, "launch"),
        ["cold", "warm", "warm", "warm"]
    );
    assert_eq!(
        predicted["rows"][0]["predicted_ns"],
        alone["rows"][0]["predicted_ns"]
    );
    assert!(text(&["predict", &file]).starts_with("4 dispatches on mi210, "));
    let is_total = |time: &Value| (number(time) / total(&predicted) - 1.0).abs() < 1e-9;
    assert!(is_total(
        &run(&format!("sweep {file} --vary side=1024,2048"))["rows"][1]["predicted_ns"]
    ));
    assert!(is_total(
        &run(&format!("compare {file} {file} --after side=2048"))["summary"]["compared_ns"]
    ));
    let changed = "--param side=2048 --set l2.size_kib=8x";
    let (what_if, direct) = (
        run(&format!("what-if {file} {changed}")),
        run(&format!("predict {file} {changed}")),
    );
    assert!(is_total(&what_if["summary"]["baseline_ns"]));
    assert!(
        (total(&what_if) / total(&direct) - 1.0).abs() < 1e-9 && total(&direct) < total(&predicted)
    );
}

#[test]
fn a_mistake_names_its_line() {
    let folder = Scratch::new();
    let cases = [
        ("format = 1", "format = 2", ":1: format 2"),
        ("repeat = 3", "repeat = 0", ":16: `repeat` is at least 1"),
        ("repeat = 3", "repeat = 100000", "at most 100000"),
        ("repeat = 3", "repeats = 3", ":21: unknown field `repeats`"),
        ("tiled<1>", "tiled", "ambiguous"),
        ("args = { 2 = \"side\" }", "", "app.toml:16: "),
        ("\"cold\"", "\"hot\"", ":9: unknown launch `hot`"),
        ("source = \"transpose.s\"", "", ":16: needs a `source`"),
        ("copy.s", "lost.s", "lost.s: No such file"),
        ("side = 1024", "side = {}", ":6: expected a number"),
    ];
    for (right, wrong, cause) in cases {
        let message = refusal(&[
            "predict",
            &application(&folder, &APPLICATION.replace(right, wrong)),
        ]);
        assert!(message.contains(cause), "{wrong}: {message}");
    }
    let file = application(&folder, APPLICATION);
    assert!(refusal(&["predict", &file, "--param", "n=1"]).contains("choose from side, cells"));
    assert!(refusal(&["predict", &file, "--grid", "1"]).contains("--grid does not apply"));
}
