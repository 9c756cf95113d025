use crate::support::{Scratch, column, data, json, profile, refusal, text, wavecast};
use predicates::str::contains;
use serde_json::Value;

#[test]
fn a_shipped_kernel_gets_a_time_and_counters() {
    let output = json(&[
        "predict",
        "copy",
        "--device",
        "mi210",
        "--param",
        "n=1048576",
    ]);
    let row = &output["rows"][0];
    assert_eq!(output["schema"], 1);
    assert_eq!(row["grid"], 1_048_576);
    assert_eq!(row["counters"]["SQ_WAVES"], 16_384);
    assert!(row["predicted_ns"].as_f64().unwrap() > 0.0);
    assert!(row["measured_ns"].is_null());
}

#[test]
fn a_kernel_needs_a_device() {
    assert!(refusal(&["predict", "copy"]).contains("mi100, mi210"));
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn a_profile_selects_its_device() {
    let output = json(&["predict", &data("workloads/vcopy-mi100")]);
    assert_eq!(output["rows"][0]["device"], "mi100");
}

#[test]
fn the_table_says_what_limits_a_kernel_and_what_follows_from_a_change() {
    let change = "l2.channels=64";
    let table = text(&[
        "predict", "copy", "--device", "mi210", "--param", "n=1e8", "--set", change,
    ]);
    for part in [
        "limited by   DRAM bandwidth",
        "32 waves per CU",
        "SQ_WAVES",
        "8 MiB of L2 at 13,926 GB/s",
    ] {
        assert!(table.contains(part), "{table}");
    }
}

#[test]
fn a_family_says_which_card_it_means() {
    let run = wavecast(&["predict", "copy", "--device", "mi200"]).assert();
    run.stdout(contains("copy on mi210"))
        .stderr(contains("mi200 means mi210"));
    for command in [
        &["predict", "copy"][..],
        &["occupancy"],
        &["sweep", "copy", "--vary", "n=64"],
        &[
            "what-if",
            "tests/fixtures/invented-profile.csv",
            "--to",
            "mi300x",
        ],
    ] {
        let output = json(&[command, &["--device", "MI200"]].concat());
        let note = "mi200 means mi210, the recorded card";
        assert_eq!(output["warnings"][0], note, "{command:?}");
    }
    let mut run = wavecast(&["predict", "-"]);
    let run = run.write_stdin("device,kernel\nmi200,copy\n").assert();
    run.stdout(contains("copy on mi210"))
        .stderr(contains("mi200 means mi210"));
}

#[test]
fn a_run_is_grouped_longest_first_under_readable_names() {
    let folder = Scratch::new();
    let (scale, sum) = ("_Z5scaleIfEvPT_.kd", "sum(int*) [clone .kd]");
    let trace = folder.file(
        "trace.csv",
        profile(&[(sum, 30_000), (scale, 20_000), (scale, 20_000)]),
    );
    let args = ["predict", &trace, "--device", "mi210"];
    let table = text(&args);
    let starts = table.lines().skip(3).take(2);
    let starts: Vec<Vec<_>> = starts
        .map(|line| line.split_whitespace().take(4).collect())
        .collect();
    assert_eq!(
        starts,
        [
            ["scale<float>", "1,048,576", "2", "57.1%"],
            ["sum", "1,048,576", "1", "42.9%"]
        ]
    );
    let filtered = json(&[&args[..], &["--kernel", "scale<float>"]].concat());
    assert_eq!(column(&filtered, "dispatch"), [1, 2]);
}

/// Everything that is predicted of each dispatch.
fn predictions(trace: &str) -> [Vec<Value>; 4] {
    let output = json(&["predict", trace, "--device", "mi210"]);
    assert!(column(&output, "predicted_ns").iter().all(Value::is_number));
    ["predicted_ns", "bound", "utilisation", "counters"].map(|field| column(&output, field))
}

/// Whether a column says how long something took. Some clocks are work: instructions cost them.
fn is_timing(column: &str) -> bool {
    let work = [
        "SQ_ACTIVE_INST_VALU",
        "SQ_ACTIVE_INST_SCA",
        "SQ_ACTIVE_INST_MISC",
        "SQ_INST_CYCLES_SALU",
        "SQ_THREAD_CYCLES_VALU",
        "SQ_VALU_MFMA_BUSY_CYCLES",
        "SQ_LDS_IDX_ACTIVE",
    ];
    let signs = [
        "GRBM_",
        "CYCLE",
        "BUSY",
        "WAIT",
        "STALL",
        "LEVEL",
        "LATENCY",
        "ACTIVE",
        "ACCUM_PREV",
        "GATE_EN",
        "EndNs",
        "CompleteNs",
        "DurationNs",
    ];
    !work.contains(&column) && signs.iter().any(|sign| column.contains(sign))
}

/// Gives every dispatch a name that would select a description, and other timing counters.
fn assert_scrambling_changes_nothing(profile: &str) {
    let mut reader = csv::Reader::from_reader(profile.as_bytes());
    let header = reader.headers().unwrap().clone();
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&header).unwrap();
    for (index, record) in reader.records().enumerate() {
        let scramble = |(name, cell): (&str, &str)| match name {
            "KernelName" => ["vecCopy", "__amd_rocclr_fillBuffer.kd"][index % 2].to_owned(),
            _ if is_timing(name) => (cell.parse::<f64>().unwrap() * 3.0 + 7919.0).to_string(),
            _ => cell.to_owned(),
        };
        writer
            .write_record(header.iter().zip(&record.unwrap()).map(scramble))
            .unwrap();
    }
    let folder = Scratch::new();
    let scrambled = folder.file("scrambled.csv", writer.into_inner().unwrap());
    assert_eq!(
        predictions(&scrambled),
        predictions(&folder.file("clean.csv", profile))
    );
}

#[test]
fn names_and_timing_counters_change_no_prediction() {
    assert_scrambling_changes_nothing(&profile(&[("a", 20_000), ("a", 9_000), ("b", 50_000)]));
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn names_and_timing_counters_change_no_prediction_of_a_real_profile() {
    for folder in ["workloads/mixbench-mi210", "apps/mi210-gemm-six-ways"] {
        let profile = std::fs::read_to_string(data(&format!("{folder}/pmc_perf.csv")));
        assert_scrambling_changes_nothing(&profile.unwrap());
    }
}

#[test]
fn a_table_reads_alike_in_any_case_and_order_of_columns() {
    let folder = Scratch::new();
    let rows = |table| text(&["predict", &folder.file("t.csv", table), "--csv"]);
    assert_eq!(
        rows("Stride;Note;N;Kernel;Device\n2;first try;4096;COPY;MI210\n"),
        rows("device,kernel,n,stride\nmi210,copy,4096,2\n")
    );
    let twice = folder.file("t.csv", "device,kernel,n,N\nmi210,copy,64,128\n");
    assert!(refusal(&["predict", &twice]).contains("t.csv:1: has two columns for `n`"));
}

#[test]
fn each_rank_gets_its_own_total() {
    let folder = Scratch::new();
    folder.file("rank0.csv", profile(&[("k", 20_000), ("k", 21_000)]));
    folder.file("rank1.csv", profile(&[("k", 50_000)]));
    let args = ["predict", &folder.path(""), "--device", "mi210"];
    let output = json(&args);
    let ranks = &output["summary"]["ranks"];
    assert_eq!(
        [&ranks[0]["measured_ns"], &ranks[1]["measured_ns"]],
        [41_000.0, 50_000.0]
    );
    assert_eq!(ranks[1]["predicted_ns"], output["rows"][2]["predicted_ns"]);
    assert!(text(&args).contains("41.00 µs"));
}

#[test]
fn what_a_partial_profile_does_not_tell_is_not_printed_as_zero() {
    let scratch = Scratch::new();
    let profile = "KernelName,grd,wgr,SQ_INSTS_VALU,FETCH_SIZE\nk,65536,256,100000,1000\n";
    let output = json(&[
        "predict",
        &scratch.file("few.csv", profile),
        "--device",
        "mi210",
    ]);
    let row = &output["rows"][0];
    assert_eq!(row["counters"]["FETCH_SIZE"], 1000);
    assert!(row["utilisation"]["valu"].is_number());
    assert!(row["counters"]["WRITE_SIZE"].is_null());
    assert!(row["counters"]["SQ_INSTS_SALU"].is_null());
    assert!(row["utilisation"]["lds"].is_null());
    assert!(row["occupancy"].is_null());
}
