use crate::support::{data, json, refusal, wavecast};
use serde_json::{Value, json};
use tempfile::TempDir;

const HEADER: &str = "Index,KernelName,gpu-id,grd,wgr,lds,vgpr,sgpr,SQ_INSTS,BeginNs,EndNs\n";

fn stdout(args: &[&str], stdin: &str) -> String {
    let run = wavecast(args).write_stdin(stdin).assert().success();
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

fn rows(table: &str) -> Value {
    let output: Value = serde_json::from_str(&stdout(&["inspect", "-", "--json"], table)).unwrap();
    output["rows"].clone()
}

/// Two ranks on a card that is not modelled.
fn ranks() -> TempDir {
    let root = TempDir::new().unwrap();
    let files = [
        (
            "sysinfo.csv",
            "gpu_model,gpu_arch,cu_per_gpu\nMI350,gfx950,128\n".to_owned(),
        ),
        (
            "rank0.csv",
            format!("{HEADER}0,\"k<1, 2>\",0,64,64,0,8,24,5,10,1010.5\n1,j,0,64,64,0,8,24,,9,1\n"),
        ),
        (
            "rank1.csv",
            format!("{HEADER}0,\"k<1, 2>\",1,64,64,0,8,24,7,10,4010\n"),
        ),
    ];
    for (name, text) in files {
        std::fs::write(root.path().join(name), text).unwrap();
    }
    root
}

#[test]
fn a_row_says_what_was_recorded_and_null_for_the_rest() {
    let expected = json!([{
        "kernel": "k", "device": null, "grid": 128, "workgroup": 64, "source": "standard input",
        "gpu": "3", "rank": null, "dispatch": 0, "first": true, "measured_ns": 90,
        "card": {"product": null, "target": null, "cus": null},
        "recorded": {"vgprs": 8, "agprs": null, "sgprs": 24, "lds_bytes": 512},
        "omitted": null, "lds_bytes": null, "dynamic_lds_bytes": null,
        "counters": {"SQ_INSTS": 5},
    }]);
    assert_eq!(
        rows(&format!("{HEADER}0,k,3,128,64,512,8,24,5,10,100\n")),
        expected
    );
}

#[test]
fn each_rank_gets_a_summary() {
    let root = ranks();
    let path = root.path().to_str().unwrap();
    let expected = json!([
        {"rank": "0", "gpu": "0", "device": null, "dispatches": 2, "measured_ns": 1000.5},
        {"rank": "1", "gpu": "1", "device": null, "dispatches": 1, "measured_ns": 4000.0},
    ]);
    let output = json(&["inspect", path]);
    assert_eq!(output["summary"]["ranks"], expected);
    assert!(
        output["warnings"][0]
            .as_str()
            .unwrap()
            .contains("the end is before the begin")
    );
    let table = stdout(&["inspect", path], "");
    for part in [
        "25.0%",
        "3, of which 2 are timed",
        "MI350 (gfx950, 128 CUs), which no shipped",
    ] {
        assert!(table.contains(part), "{table}");
    }
}

fn assert_reads_back(path: &str) {
    let csv = stdout(&["inspect", path, "--csv"], "");
    assert!(rows(&csv) == json(&["inspect", path])["rows"], "{path}");
}

#[test]
fn the_csv_reads_back_to_the_same_trace() {
    assert_reads_back(ranks().path().to_str().unwrap());
}

#[test]
fn a_hostile_name_stays_text_and_reads_back() {
    for name in [
        "=cmd()",
        "@sum(1)",
        "\u{1b}[2Jk",
        "<script>alert(1)</script>",
        "a\tb",
    ] {
        let trace = format!("{HEADER}0,{name},0,64,64,0,8,24,5,10,100\n");
        let (table, csv) = (
            stdout(&["inspect", "-"], &trace),
            stdout(&["inspect", "-", "--csv"], &trace),
        );
        assert!(!table.contains(['\u{1b}', '\t']) && !csv.contains(['\u{1b}', '\t']));
        assert!(!csv.lines().any(|line| line.starts_with(['=', '@'])));
        assert_eq!(rows(&csv)[0]["kernel"], name);
    }
}

#[test]
fn a_device_named_on_the_command_line_goes_into_the_csv() {
    let trace = format!("{HEADER}0,k,0,64,64,0,8,24,5,10,100\n");
    let csv = stdout(&["inspect", "-", "--device", "mi250", "--csv"], &trace);
    assert_eq!(rows(&csv)[0]["device"], "mi250");

    let root = ranks();
    let output = json(&[
        "inspect",
        root.path().to_str().unwrap(),
        "--device",
        "mi100",
    ]);
    assert!(
        output["warnings"]
            .to_string()
            .contains("but is taken as mi100")
    );
}

#[test]
fn kernels_can_be_chosen_by_name() {
    let root = ranks();
    let path = root.path().to_str().unwrap();
    assert_eq!(
        json(&["inspect", path, "--kernel", "k<"])["summary"]["dispatches"],
        2
    );
    assert!(refusal(&["inspect", path, "--kernel", "gemm"]).contains("`gemm`"));
}

#[test]
fn a_case_shows_its_recording_and_a_kernel_is_sent_to_predict() {
    let rows = &json(&["inspect", "vcopy-mi100-counters"])["rows"];
    assert_eq!(rows.as_array().unwrap().len(), 3);
    assert_eq!(rows[0]["device"], "mi100");
    assert_eq!(rows[0]["counters"]["SQ_WAVES"], 16384);
    let from_file = json(&["inspect", "validation/cases/vcopy-mi100-counters.toml"]);
    assert_eq!(from_file["rows"][0]["counters"], rows[0]["counters"]);
    for kernel in ["copy", "examples/row-sum.toml"] {
        assert!(refusal(&["inspect", kernel]).contains("`wavecast predict`"));
    }
}

#[test]
fn bad_input_is_refused_with_its_place() {
    assert!(refusal(&["inspect", "missing.csv"]).contains("missing.csv"));
    let ragged = wavecast(&["inspect", "-"])
        .write_stdin(format!("{HEADER}0,k,0\n"))
        .assert();
    ragged
        .code(2)
        .stdout("")
        .stderr(predicates::str::contains("standard input:2:"));
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn real_recordings_read_back_from_the_csv() {
    let paths = [
        "reference/mixbench-mi100-times.txt",
        "reference/radixsort-gtx260.csv",
        "workloads/vcopy-mi300x",
        "apps/mi210-gemm-six-ways",
        "formats/rocprof-v1-derived",
        "formats/rocprofv3-2025",
        "formats/rocprofv3-counter-passes",
    ];
    for path in paths {
        assert_reads_back(&data(path));
    }
}

#[test]
#[cfg(all(unix, feature = "rocpd"))]
fn a_piped_database_leaves_no_file_when_the_process_is_killed() {
    use std::io::Write;
    use std::process::{Command, Stdio};
    let temporary = TempDir::new().unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_wavecast"))
        .args(["inspect", "-"])
        .env("TMPDIR", temporary.path())
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    // More than a pipe holds, so the copying has begun once this is written.
    let bytes = [&b"SQLite format 3\0"[..], &vec![0; 8 << 20]].concat();
    child.stdin.as_mut().unwrap().write_all(&bytes).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_size_in_json_may_have_a_point() {
    let (folder, trace) = (
        crate::support::Scratch::new(),
        crate::support::text_of("nan.json"),
    );
    assert!(trace.contains("[256,"));
    let pointed = folder.file("trace.json", trace.replace("[256,", "[256.0,"));
    let row = json(&["inspect", &pointed])["rows"][0].take();
    assert_eq!([&row["grid"], &row["workgroup"]], [16384, 256]);
}
