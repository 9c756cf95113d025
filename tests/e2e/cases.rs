//! Case files, which pair a recording with descriptions and repeats.

use crate::support::{Scratch, column, data, json, refusal};
use serde_json::{Value, json};

const TRACE: &str = "Index,KernelName,grd,wgr,BeginNs,EndNs\n\
                     0,_Z4initPd.kd,4096,256,1000,8000\n\
                     1,mine(double*),8192,256,9000,14000\n";
const START: &str = "format = 1\ndevice = \"mi210\"\nrecording = \"trace.csv\"\n";

/// A case about `TRACE` with these further lines, and these files beside it.
fn case(folder: &Scratch, lines: &str, files: &[(&str, &str)]) -> String {
    folder.file("trace.csv", TRACE);
    for (name, contents) in files {
        folder.file(name, contents);
    }
    folder.file("case.toml", format!("{START}{lines}"))
}

fn copy_time(n: &str) -> Value {
    let param = format!("n={n}");
    json(&["predict", "copy", "--device", "mi210", "--param", &param])["rows"][0]["predicted_ns"]
        .clone()
}

#[test]
fn a_description_stands_in_for_the_dispatches_that_match() {
    let folder = Scratch::new();
    let lines =
        "credit = \"Us\"\n[[describe]]\nmatching = \"mine\"\nkernel = \"copy\"\nparams.n = 8192\n";
    let output = json(&["validate", &case(&folder, lines, &[])]);
    assert_eq!(
        column(&output, "predicted_ns"),
        [Value::Null, copy_time("8192")]
    );
    assert_eq!(output["summary"]["cases"][0]["credit"], "Us");
}

#[test]
fn a_table_of_launches_pairs_dispatches_in_order() {
    let folder = Scratch::new();
    let launches = [("l.csv", "\u{feff}Kernel;N\r\nfill;4096\r\ncopy;8192\r\n")];
    let output = json(&[
        "validate",
        &case(&folder, "launches = \"l.csv\"", &launches),
    ]);
    assert_eq!(column(&output, "description"), ["fill", "copy"]);
    assert_eq!(output["rows"][1]["predicted_ns"], copy_time("8192"));
    assert_eq!(output["warnings"], json!([]));
}

#[test]
fn repeats_give_their_median_and_only_keeps_one_kernel() {
    let folder = Scratch::new();
    let repeats = [(
        "r.csv",
        "KernelName,a_ns,b_ns,c_ns\ninit(double*),9,100,7\nmine(double*),1,2,\n",
    )];
    let all = json(&["predict", &case(&folder, "repeats = \"r.csv\"", &repeats)]);
    assert_eq!(column(&all, "measured_ns"), [9.0, 1.5]);
    let one = json(&[
        "predict",
        &case(&folder, "repeats = \"r.csv\"\nonly = \"init(\"", &[]),
    ]);
    assert_eq!(column(&one, "measured_ns"), [9.0]);
}

#[test]
fn a_description_of_another_size_is_warned_of() {
    let folder = Scratch::new();
    let output = json(&[
        "validate",
        &case(&folder, "[[describe]]\nkernel = \"copy\"", &[]),
    ]);
    assert!(
        output["warnings"]
            .to_string()
            .contains("its dispatch had 4096")
    );
}

#[test]
fn a_device_of_another_architecture_is_warned_of() {
    let output = json(&["validate", "vcopy-mi100-channels", "--device", "mi210"]);
    assert!(output["warnings"].to_string().contains("recorded on mi100"));
}

#[test]
fn a_fault_is_named_with_its_file_and_line() {
    let (launches, repeats) = ("launches = \"t.csv\"", "repeats = \"t.csv\"");
    let faults = [
        ("devise = 1", "", "case.toml:4: unknown field `devise`"),
        ("repeats = \"gone.csv\"", "", "case.toml:4: "),
        (
            "only = \"other\"",
            "",
            "case.toml:4: no recorded kernel's name",
        ),
        (
            "[[describe]]\nkernel = \"cpy\"",
            "",
            "case.toml:5: unknown kernel `cpy`",
        ),
        (
            "[[describe]]\nkernel = \"copy\"\nparams.n = -1",
            "",
            "case.toml:5: parameter `n`",
        ),
        (
            "[[describe]]\nkernel = \"copy\"\nmatching = \"x\"",
            "",
            "case.toml:5: no dispatch",
        ),
        (
            launches,
            "kernel,n\ncopy,1\n",
            "t.csv: ends after 1 of the 2 dispatches",
        ),
        (
            launches,
            "kernel,n\ncopy,1\ncopy,1\ncopy,1\n",
            "t.csv:4: the recording has only 2",
        ),
        (
            launches,
            "kernel,m\ncopy,1\ncopy,1\n",
            "t.csv:2: `copy` has no parameter `m`",
        ),
        (
            repeats,
            "KernelName,a_ns\nmine,1\ninit,1\n",
            "t.csv:2: KernelName `mine` is not",
        ),
        (
            repeats,
            "Index,a_ns\n0,5\n1,-5\n",
            "t.csv:3: a_ns `-5` is not above 0",
        ),
        (
            repeats,
            "Index,a_us\n0,5\n1,5\n",
            "t.csv:1: has no column of durations",
        ),
    ];
    let folder = Scratch::new();
    for (lines, table, expected) in faults {
        let message = refusal(&["validate", &case(&folder, lines, &[("t.csv", table)])]);
        assert!(message.contains(expected), "{message}");
    }
    let newer = folder.file(
        "new.toml",
        "format = 2\nrecording = \"trace.csv\"\nmore = 1",
    );
    assert!(refusal(&["validate", &newer]).contains("new.toml:1: format 2"));
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn an_outside_profile_is_scored_against_the_median_of_its_repeats() {
    let case = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/validation/recordings/mixbench-mi100-counters.toml"
    );
    let output = json(&["validate", case]);
    let mut repeats = csv::Reader::from_path(data("workloads/mixbench-mi100-repeats.csv")).unwrap();
    let medians = repeats.records().map(|record| {
        let record = record.unwrap();
        let mut times: Vec<f64> = record
            .iter()
            .skip(2)
            .map(|cell| cell.parse().unwrap())
            .collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    assert_eq!(column(&output, "measured_ns"), medians.collect::<Vec<_>>());
    assert_eq!(column(&output, "basis"), ["counters"; 167]);
}
