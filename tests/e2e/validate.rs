use crate::support::{
    Scratch, column, data, fixture, json, number, profile, refusal, text, wavecast, with_counters,
};
use serde_json::Value;

const COPIES: &str = "vcopy-mi100-counters";

fn assert_close(value: &Value, expected: f64) {
    assert!(
        (number(value) - expected).abs() < 1e-9,
        "{value} is not {expected}"
    );
}

#[test]
fn the_main_job_runs_from_any_folder() {
    let folder = Scratch::new();
    let mut command = wavecast(&["validate", "--report", "report.html", "--json"]);
    let run = command.current_dir(folder.path("")).assert().success();
    let output: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    let sizes = [
        (COPIES, 3),
        ("vcopy-mi100-channels", 1),
        ("mixbench-mi210-timestamps", 167),
        ("mixbench-mi100-times", 167),
        ("radixsort-gtx260", 48),
    ];
    let cases = sizes.iter().flat_map(|&(name, rows)| vec![name; rows]);
    assert_eq!(column(&output, "case"), cases.collect::<Vec<_>>());
    assert_eq!(output["summary"]["model"]["count"], 386);

    let page = std::fs::read_to_string(folder.path("report.html")).unwrap();
    let parts = [
        "Predicted against measured time",
        "Error beside the roofline",
        "Worst rows",
        "Stalls, recorded and predicted",
        "TCC_EA_RDREQ per channel",
        "The datasheet roofline on the same rows",
        "Arithmetic intensity",
        "type=half2",
        "seen by the fit",
        "published in a folder named mi200",
    ];
    for part in parts {
        assert!(page.contains(part), "the report lacks `{part}`");
    }
    for outside in ["<script", "<link", "src=", "url(", "NaN"] {
        assert!(!page.contains(outside), "the report holds `{outside}`");
    }
}

#[test]
fn a_row_has_the_fields_of_the_contract() {
    let output = json(&["validate", COPIES]);
    assert_eq!(
        column(&output, "measured_ns"),
        [24_480.0, 19_040.0, 19_200.0]
    );
    assert_eq!(column(&output, "launch"), ["cold", "warm", "warm"]);
    assert_eq!(column(&output, "dispatch"), [0, 1, 2]);
    let row = &output["rows"][1];
    assert_eq!(
        [&row["device"], &row["gpu"], &row["description"]],
        ["mi100", "2", "copy"]
    );
    assert_eq!([&row["grid"], &row["workgroup"]], [1_048_576, 256]);
    assert_eq!(row["counters"]["SQ_INSTS"], 393_216);
    assert_eq!(row["occupancy"]["workgroups_per_cu"], 10);
    assert!(row["bound"].is_string() && row["unvalidated"].is_array());
    assert!(row["utilisation"]["dram"].is_number() && row["seen_by_fit"].is_boolean());
    assert_close(
        &row["error_pct"],
        100.0 * (number(&row["predicted_ns"]) / 19_040.0 - 1.0),
    );
    assert_eq!(output["device"]["parameters"]["cus"], 120.0);

    let counters = output["summary"]["cases"][0]["counters"]
        .as_array()
        .unwrap();
    let instructions = counters
        .iter()
        .find(|counter| counter["name"] == "SQ_INSTS");
    assert_eq!(instructions.unwrap()["errors"]["worst_pct"], 0.0);
}

#[test]
fn csv_has_the_same_rows_with_dotted_names() {
    let printed = text(&["validate", COPIES, "--csv"]);
    let mut reader = csv::Reader::from_reader(printed.as_bytes());
    let rows = reader.deserialize::<std::collections::HashMap<String, String>>();
    let rows: Vec<_> = rows.map(Result::unwrap).collect();
    assert_eq!(rows.len(), 3);
    assert_eq!(rows[2]["counters.SQ_WAVES"], "16384");
    assert_eq!(rows[2]["occupancy.waves_per_cu"], "40");
    assert_eq!(rows[2]["rank"], "");
}

#[test]
fn groups_stand_at_their_medians_and_leave_out_the_runtime() {
    let folder = Scratch::new();
    let dispatches = [
        ("__amd_rocclr_x", 5_000),
        ("k", 90_000),
        ("k", 10_000),
        ("k", 20_000),
    ];
    let trace = folder.file("trace.csv", profile(&dispatches));
    let output = json(&["validate", &trace, "--device", "mi210"]);
    let summary = &output["summary"];
    let errors = column(&output, "error_pct");
    let sizes = errors.iter().map(|error| number(error).abs());
    assert_close(&summary["model"]["mean_pct"], sizes.sum::<f64>() / 4.0);

    let rows = output["rows"].as_array().unwrap().iter();
    let within = rows.filter(|row| {
        (number(&row["low_ns"])..=number(&row["high_ns"])).contains(&number(&row["measured_ns"]))
    });
    assert_close(&summary["coverage"], within.count() as f64 / 4.0);

    let middle = number(&output["rows"][2]["predicted_ns"]);
    assert_eq!(summary["model_by_group"]["count"], 1);
    assert_close(
        &summary["model_by_group"]["bias_pct"],
        100.0 * (middle / 20_000.0 - 1.0),
    );
    let counters = summary["cases"][0]["counters"].as_array().unwrap();
    let names: Vec<_> = counters.iter().map(|counter| &counter["name"]).collect();
    assert_eq!(
        names,
        ["SQ_WAVE_CYCLES"],
        "a counter that was an input is not scored"
    );
}

#[test]
fn a_limit_on_the_error_sets_the_exit_status() {
    let mean = number(&json(&["validate", COPIES])["summary"]["model"]["mean_pct"]);
    let run =
        |limit: f64| wavecast(&["validate", COPIES, "--max-error", &limit.to_string()]).assert();
    run(mean * 1.01).code(0);
    let failed = run(mean * 0.99).code(1);
    assert!(!failed.get_output().stdout.is_empty());
}

#[test]
fn rows_without_names_are_told_how_to_be_paired_and_pass_no_limit() {
    let folder = Scratch::new();
    let trace = folder.file("times.csv", "Index,KernelName,BeginNs,EndNs\n,,10,5010\n");
    let message = refusal(&["validate", &trace]);
    assert!(message.contains("--device: gtx260, mi100") && message.contains("launches.csv"));
    let args = ["validate", &trace, "--device", "mi100"];
    let output = json(&args);
    assert_eq!(column(&output, "predicted_ns"), [Value::Null]);
    assert_eq!(output["summary"]["model"], Value::Null);
    assert!(output["warnings"].to_string().contains("launches.csv"));
    wavecast(&args)
        .args(["--max-error", "1000"])
        .assert()
        .code(1);
}

#[test]
fn a_chosen_device_or_kernel_narrows_the_bundled_cases() {
    let output = json(&["validate", "--device", "mi100", "--kernel", "vecCopy"]);
    assert_eq!(output["summary"]["rows"], 4);
    assert!(refusal(&["validate", "--device", "mi300x"]).contains("no bundled case"));
}

#[test]
fn a_chosen_device_serves_its_own_architecture_and_inputs_that_name_no_card() {
    let folder = Scratch::new();
    let unnamed = folder.file("unnamed.csv", profile(&[("k", 20_000)]));
    let table = |name, devices: &[&str]| {
        let rows = devices
            .iter()
            .map(|card| format!("{card},copy,4096,5000\n"));
        folder.file(
            name,
            format!("device,kernel,n,time_ns\n{}", String::from_iter(rows)),
        )
    };
    let other = table("other.csv", &["mi100"]);
    let mixed = table("mixed.csv", &["mi100", "mi210"]);
    let (sibling, foreign) = (fixture("renamed/pmc_perf.txt"), fixture("mi325x"));
    let case = "vcopy-mi100-channels";
    let inputs = [&*unnamed, &sibling, &foreign, case, &other, &mixed];
    let output = json(&[&["validate", "--device", "mi250"][..], &inputs].concat());
    let mut cards = Vec::from_iter(
        column(&output, "case")
            .into_iter()
            .zip(column(&output, "device")),
    );
    cards.dedup();
    assert_eq!(
        Vec::from_iter(cards.into_iter().map(|(_, card)| card)),
        ["mi250", "mi250", "mi325x", "mi100", "mi100", "mi250"]
    );
    assert!(!output["warnings"].to_string().contains("keeps that card"));
    let unused = json(&["validate", "--device", "mi250", &foreign]);
    assert!(unused["warnings"].to_string().contains("keeps that card"));
}

#[test]
fn the_summary_scores_counters_and_stalls_for_each_input_and_in_total() {
    let folder = Scratch::new();
    let validate = |inputs: &[&str]| json(&[&["validate", "--device", "mi210"], inputs].concat());
    let times = [("a", 20_000), ("b", 30_000), ("c", 90_000)];
    let first = validate(&[&folder.file("first.csv", profile(&times))]);
    let predicted = |name: &str| {
        let counters = column(&first, "counters");
        Vec::from_iter(counters.iter().map(|row| number(&row[name])))
    };
    let (lives, waits) = (predicted("SQ_WAVE_CYCLES"), predicted("SQ_WAIT_ANY"));
    // The recording has `factor` times the predicted cycles, and `more` of them spent waiting.
    let recording = |name, factor: f64, more: f64| {
        let lives = lives.iter().map(|life| factor * life);
        let waits = lives
            .clone()
            .zip(&waits)
            .map(|(life, wait)| factor * wait + more * life);
        let columns = [
            ("SQ_WAVE_CYCLES", lives.collect()),
            ("SQ_WAIT_ANY", waits.collect()),
        ];
        folder.file(name, with_counters(&profile(&times), &columns))
    };
    let output = validate(&[&recording("a.csv", 2.0, 0.1), &recording("b.csv", 1.0, 0.3)]);
    let named = |list: &Value, name: &str| {
        let mut items = list.as_array().unwrap().iter();
        items.find(|item| item["name"] == name).unwrap().clone()
    };
    let total = &output["summary"];
    let expected = [
        (&total["cases"][0], 50.0, 10.0),
        (&total["cases"][1], 0.0, 30.0),
        (total, 25.0, 20.0),
    ];
    for (summary, error_pct, points) in expected {
        let cycles = named(&summary["counters"], "SQ_WAVE_CYCLES");
        assert_close(&cycles["errors"]["mean_pct"], error_pct);
        assert_close(&cycles["errors_by_group"]["mean_pct"], error_pct);
        let is_exact = number(&cycles["correlation"]) > 1.0 - 1e-9;
        assert_eq!(
            is_exact,
            summary != total,
            "one factor keeps the points on a line"
        );
        let stall = named(&summary["stalls"], "SQ_WAIT_ANY");
        assert_close(&stall["mean_points"], points);
        assert_close(&stall["mean_points_by_group"], points);
    }
}

#[test]
fn every_predicted_counter_that_is_no_input_is_scored_however_long_the_profile() {
    let folder = Scratch::new();
    let short = profile(&[("k", 20_000)]);
    let validate = |trace: &str| {
        json(&[
            "validate",
            &folder.file("t.csv", trace),
            "--device",
            "mi210",
        ])
    };
    let predicted = validate(&short)["rows"][0]["counters"].take();
    let known = predicted.as_object().unwrap().iter();
    let clocks = ["CYCLE", "WAIT", "BUSY", "LATENCY", "LEVEL", "GRBM", "STALL"];
    let columns = known.filter(|(name, _)| clocks.iter().any(|part| name.contains(part)));
    let columns = Vec::from_iter(columns.map(|(name, value)| (&**name, vec![number(value) + 1.0])));
    let short = with_counters(&short, &columns);
    let (header, row) = short.split_once('\n').unwrap();
    let rows = (0..2001).map(|index| row.replacen('0', &index.to_string(), 1));
    let scored = |trace: &str| {
        let counters = validate(trace)["summary"]["counters"].take();
        Vec::from_iter(
            counters
                .as_array()
                .unwrap()
                .iter()
                .map(|one| one["name"].clone()),
        )
    };
    let names = scored(&short);
    assert!(
        names.contains(&"TCP_TCC_READ_REQ_LATENCY_sum".into())
            && names.contains(&"GRBM_GUI_ACTIVE".into()),
        "{names:?}"
    );
    assert!(!names.contains(&"SQ_THREAD_CYCLES_VALU".into()));
    assert_eq!(
        scored(&format!("{header}\n{}", String::from_iter(rows))),
        names
    );
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn each_reference_file_gives_what_its_bundled_case_gives() {
    let files = [
        ("vcopy-mi100-counters.csv", "mi100"),
        ("vcopy-mi100-channels.txt", "mi100"),
        ("mixbench-mi210-timestamps.txt", "mi210"),
        ("mixbench-mi100-times.txt", "mi100"),
        ("radixsort-gtx260.csv", "gtx260"),
    ];
    for (file, device) in files {
        let name = &file[..file.len() - 4];
        let direct = json(&[
            "validate",
            &data(&format!("reference/{file}")),
            "--device",
            device,
        ]);
        let bundled = json(&["validate", name]);
        assert_eq!(
            column(&direct, "measured_ns"),
            column(&bundled, "measured_ns"),
            "{file}"
        );
        if name != "mixbench-mi100-times" {
            assert_eq!(
                column(&direct, "predicted_ns"),
                column(&bundled, "predicted_ns"),
                "{file}"
            );
            let counters = |output: &Value| output["summary"]["cases"][0]["counters"].clone();
            assert_eq!(counters(&direct), counters(&bundled), "{file}");
            let says_so = direct["warnings"]
                .to_string()
                .contains("shipped description");
            assert_eq!(says_so, direct["rows"][0]["basis"] == "kernel", "{file}");
        }
    }
}

#[test]
fn with_no_input_it_fits_one_screen_and_says_where_the_rest_is() {
    let shown = text(&["validate"]);
    assert!(shown.lines().count() <= 20, "{shown}");
    assert!(
        shown.lines().all(|line| line.chars().count() <= 80),
        "{shown}"
    );
    assert!(shown.contains("wavecast validate CASE") && shown.contains("--report"));
    let mean = number(&json(&["validate"])["summary"]["model"]["mean_pct"]);
    let all = shown.lines().find(|line| line.starts_with("all ")).unwrap();
    assert_eq!(
        all.split_whitespace().nth(2).unwrap(),
        format!("{mean:.1}%")
    );
    assert!(text(&["validate", "radixsort-gtx260"]).contains("findRadixOffsets"));
    assert!(text(&["validate", "--set", "cus=2x"]).contains("changed device parameters"));
}
