//! Profiles and tables with the faults and omissions that real ones have.

use crate::support::*;
use serde_json::{Value, json};
use std::io::Write;

fn of(command: &str, name: &str) -> Value {
    run(&format!("{command} {}", fixture(name)))
}

fn says(output: &Value, words: &str) -> bool {
    output["warnings"].to_string().contains(words)
}

fn fields(output: &Value, names: &[&str]) -> Value {
    let rows = output["rows"].as_array().unwrap().iter();
    let row = |row: &Value| Value::from_iter(names.iter().map(|name| row.pointer(name).cloned()));
    rows.map(row).collect()
}

const LAUNCH: [&str; 5] = ["/kernel", "/device", "/grid", "/workgroup", "/measured_ns"];

#[test]
fn json_traces_give_every_dispatch_however_they_are_saved() {
    let cases = [
        (
            "rocprofv3-trace.json",
            json!([
                ["fill(float*)", "mi210", 1048576, 256, 14001],
                ["flip(float const*, float*)", "mi210", 1048576, 256, 30500],
                ["fill(float*)", "mi210", 1048576, 256, 12999],
            ]),
        ),
        (
            "pytorch-trace.json",
            json!([
                ["add_rows<float>", "mi210", 65536, 256, 5211],
                ["tile_product", "mi210", 16384, 256, 120000],
                ["replayed", "mi210", null, null, 1005],
            ]),
        ),
    ];
    for (name, rows) in cases {
        let (folder, text) = (Scratch::new(), text_of(name));
        let mut reordered: Value = serde_json::from_str(&text).unwrap();
        reordered.sort_all_objects();
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        packer.write_all(text.as_bytes()).unwrap();
        let wide = "\u{feff}".encode_utf16().chain(text.encode_utf16());
        let forms = [
            format!("\n\n{reordered}").into_bytes(),
            packer.finish().unwrap(),
            format!("\u{feff}{text}").into_bytes(),
            wide.flat_map(u16::to_le_bytes).collect(),
        ];
        for form in forms {
            let output = json(&["inspect", &folder.file("trace.json", form)]);
            assert_eq!(
                (fields(&output, &LAUNCH), &output["warnings"]),
                (rows.clone(), &json!([]))
            );
        }
        folder.file("settings.json", "{\"batch\": [1, 2]}");
        assert_eq!(fields(&json(&["inspect", &folder.path("")]), &LAUNCH), rows);
    }
}

#[test]
fn rocprofv3_json_has_registers_dynamic_lds_and_summed_counters() {
    let flip = &of("inspect", "rocprofv3-trace.json")["rows"][1];
    assert_eq!(
        flip["recorded"],
        json!({"vgprs": 12, "agprs": 4, "sgprs": 32, "lds_bytes": 8320})
    );
    let names = [
        "/measured_ns",
        "/counters/SQ_WAVES",
        "/counters/SQ_INSTS_VALU",
    ];
    let counted = of("inspect", "rocprofv3-counters.json");
    assert_eq!(fields(&counted, &names), json!([[14001, 16384, 81920]]));

    let [mut both, counters] = ["rocprofv3-trace.json", "rocprofv3-counters.json"]
        .map(|name| serde_json::from_str::<Value>(&text_of(name)).unwrap());
    for key in ["counters", "callback_records"] {
        both["rocprofiler-sdk-tool"][0][key] = counters["rocprofiler-sdk-tool"][0][key].clone();
    }
    let output = json(&[
        "inspect",
        &Scratch::new().file("both.json", both.to_string()),
    ]);
    let rows = json!([
        [14001, 16384, 81920],
        [30500, null, null],
        [12999, null, null]
    ]);
    assert_eq!(fields(&output, &names), rows);
}

#[test]
fn pytorch_traces_name_only_the_cards_that_they_show() {
    let device = |from: &str, to: &str| {
        let text = text_of("pytorch-trace.json")
            .replace("AMD Instinct MI210", "")
            .replace(from, to);
        json(&["inspect", &Scratch::new().file("t.json", text)])["rows"][0]["device"].take()
    };
    assert_eq!(device("104", "120"), "mi100");
    assert_eq!(
        device(
            "0, \"warpSize\": 64, \"numSms\": 104",
            "4, \"warpSize\": 64, \"numSms\": 228"
        ),
        "mi300a"
    );
    assert_eq!(device("\"warpSize\": 64", "\"warpSize\": 32"), Value::Null);
}

#[test]
fn pytorch_traces_give_only_kernels_and_only_grids_of_a_known_unit() {
    let rows = |text: String| {
        let output = json(&["inspect", &Scratch::new().file("t.json", text)]);
        fields(&output, &["/kernel", "/grid", "/workgroup"])
    };
    let copies = text_of("copies-as-kernels.json");
    assert_eq!(rows(copies.clone()), json!([["halve", 1048576, 256]]));
    let renamed = copies.replace("halve", "Marker");
    assert_eq!(rows(renamed), json!([["Marker", 1048576, 256]]));

    let lost = text_of("lost-call.json");
    let grids =
        |first: Value, second: Value| json!([["product", first, 256], ["product", second, 256]]);
    assert_eq!(rows(lost.clone()), grids(json!(null), json!(16384)));
    let called = |call| rows(lost.replace("hipExtModuleLaunchKernel", call));
    assert_eq!(called("hipGraphLaunch"), grids(json!(null), json!(null)));
    assert_eq!(
        called("cudaGraphLaunch"),
        grids(json!(4194304), json!(4194304))
    );
    let moved = of("what-if --to mi300x", "lost-call.json");
    assert_eq!(column(&moved, "grid"), [json!(null), json!(16384)]);
}

#[test]
fn a_number_that_is_not_finite_is_skipped_or_unknown() {
    let names = ["/grid", "/measured_ns"];
    assert_eq!(
        fields(&of("inspect", "nan.json"), &names),
        json!([[16384, 4000]])
    );
    let text = text_of("nan.json").replace("\"dur\": 4", "\"dur\": -Infinity");
    let output = json(&["inspect", &Scratch::new().file("t.json", text)]);
    assert_eq!(fields(&output, &names), json!([[16384, null]]));
    assert!(says(&output, "the duration is unknown"));
}

#[test]
fn a_trace_without_counters_says_what_it_can_and_what_to_record() {
    let shown = text(&["inspect", &fixture("pytorch-trace.json")]);
    assert!(shown.contains("95.1%") && shown.contains("counters --device mi210 > counters.txt"));
    let moved = of("what-if --to mi300x", "pytorch-trace.json");
    for words in [
        "3.25× if memory limits it",
        "99% of the time",
        "rocprofv3 -i counters.txt",
    ] {
        assert!(says(&moved, words), "{}", moved["warnings"]);
    }
}

#[test]
fn broken_and_foreign_json_is_refused() {
    let refused = |text: &str| refusal(&["inspect", &Scratch::new().file("t.json", text)]);
    for name in ["rocprofv3-counters.json", "pytorch-trace.json"] {
        let text = text_of(name);
        for length in (1..text.len() - 2).step_by(397) {
            assert!(refused(&text[..length]).contains("truncated"), "{length}");
        }
    }
    assert!(refused("{\"schema\": 1, \"rows\": []}").contains("not a trace"));
    assert!(refused("[{\"a\": 1}]").contains("not a trace"));
    assert!(refused("{\"traceEvents\": [{}]}").contains("no kernel dispatches"));
    let nested = format!("{{\"a\": {}{}}}", "[".repeat(99), "]".repeat(99));
    assert!(refused(&nested).contains("limit of 64 levels"));
    assert!(refused(&format!("{{\"{}\": 1}}", "a".repeat(17 << 20))).contains("limit of 16 MiB"));
}

#[test]
#[cfg(feature = "rocpd")]
fn a_database_of_schema_4_has_its_grid_card_and_counters() {
    let folder = Scratch::new();
    let database = rusqlite::Connection::open(folder.path("run.db")).unwrap();
    database.execute_batch(&text_of("rocpd-4.1.sql")).unwrap();
    let names = [
        "/grid",
        "/device",
        "/counters",
        "/recorded/lds_bytes",
        "/omitted",
    ];
    let rows = fields(&json(&["inspect", &folder.path("run.db")]), &names);
    assert_eq!(
        rows,
        json!([[32768, "mi210", {"SQ_WAVES": 512}, 2048, null]])
    );
}

#[test]
fn counters_that_are_all_zero_are_not_scored() {
    let output = of("validate", "zero-counters");
    assert!(says(&output, "zero") && output["rows"][1]["error_pct"].is_null());
    assert_eq!(output["summary"]["model"]["count"], 1);
}

#[test]
fn omitted_lds_and_agprs_are_named_and_widen_the_interval() {
    let (lds, agprs) = (
        of("validate", "dynamic-lds"),
        of("validate", "no-agpr-column"),
    );
    assert!(says(&lds, "dynamic") && !says(&lds, "AGPR"));
    assert!(says(&agprs, "AGPR") && !says(&agprs, "dynamic"));
    assert_eq!(agprs["rows"][0]["occupancy"]["waves_per_cu"], 32);
    for row in [&lds["rows"][0], &agprs["rows"][0]] {
        let [low, time, high] =
            ["low_ns", "predicted_ns", "high_ns"].map(|name| number(&row[name]));
        assert!(high / time > 1.01 * time / low, "{row}");
    }
    assert!(of("inspect", "no-agpr-column")["rows"][0]["recorded"]["agprs"].is_null());

    let saved = text(&["inspect", &fixture("no-agpr-column"), "--csv"]);
    let again = json(&["validate", &Scratch::new().file("saved.csv", saved)]);
    assert!(says(&again, "AGPR") && again["rows"][0]["occupancy"] == agprs["rows"][0]["occupancy"]);
}

#[test]
fn a_kernel_trace_gives_the_dynamic_lds_that_the_counters_lack() {
    let folder = Scratch::new();
    for name in ["4100_agent_info.csv", "4100_counter_collection.csv"] {
        folder.file(name, text_of(&format!("dynamic-lds/{name}")));
    }
    let trace = "Agent_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp,Group_Segment_Size\n\
                 Agent 1,1,staged_copy,5000000000,5000220000,32768\n";
    folder.file("4100_kernel_trace.csv", trace);
    let output = json(&["validate", &folder.path("")]);
    assert!(!says(&output, "dynamic"));
    assert_eq!(output["rows"][0]["occupancy"]["workgroups_per_cu"], 2);
}

#[test]
fn a_halved_fetch_size_is_doubled_where_the_misses_show_it() {
    let with = |from: &str, to: &str| {
        let text = text_of("half-fetch-size.csv").replace(from, to);
        json(&[
            "validate",
            &Scratch::new().file("p.csv", text),
            "--device",
            "mi300x",
        ])
    };
    let fetched = |output: &Value| number(&output["rows"][0]["counters"]["FETCH_SIZE"]);
    let (halved, whole, alone) = (
        with("", ""),
        with(",65536,", ",131072,"),
        with("TCC_MISS_sum", "x"),
    );
    assert!(says(&halved, "FETCH_SIZE is half") && fetched(&halved) == 131072.0);
    assert!(!says(&whole, "FETCH_SIZE") && fetched(&whole) == 131072.0);
    assert!(says(&alone, "up to ROCm 6.2") && fetched(&alone) == 65536.0);
}

#[test]
fn cards_of_one_target_are_told_apart() {
    let device = |output: Value| output["rows"][0]["device"].clone();
    assert_eq!(device(of("validate", "mi325x")), "mi325x");
    assert_eq!(device(of("validate", "mi308x")), "mi308x");
    assert_eq!(device(of("validate", "renamed/pmc_perf.txt")), "mi210");
    assert!(says(
        &of("validate --device mi300x", "mi308x"),
        "MI308X (gfx942, 80 CUs)"
    ));
    assert!(says(&of("validate --device mi300x", "mi325x"), "MI325X"));
    for (product, warning) in [
        ("MI399X", "not modelled"),
        ("Graphics", "mi325x has the same"),
    ] {
        let folder = Scratch::new();
        for name in ["4100_agent_info.csv", "4100_counter_collection.csv"] {
            folder.file(
                name,
                text_of(&format!("mi325x/{name}")).replace("MI325X", product),
            );
        }
        assert!(says(&json(&["validate", &folder.path("")]), warning));
    }
}

#[test]
fn ranks_are_paired_by_their_durations_or_else_with_a_warning() {
    let names = [
        "/counters/SQ_INSTS_VALU",
        "/counters/FETCH_SIZE",
        "/measured_ns",
    ];
    let output = of("inspect", "two-ranks");
    let rows = json!([[2621440, 131072, 220000], [10485760, 524288, 880000]]);
    assert_eq!(
        (fields(&output, &names), &output["warnings"]),
        (rows, &json!([]))
    );
    let folder = Scratch::new();
    for file in ["1/4100", "1/4101", "2/4206", "2/4207"] {
        let text = text_of(&format!("two-ranks/pmc_{file}_counter_collection.csv"));
        folder.file(
            &format!("{}.csv", &file[2..]),
            text.replace("880000", "221000"),
        );
    }
    assert!(says(
        &json(&["inspect", &folder.path("")]),
        "ranks may have each other's counters"
    ));
}

#[test]
fn a_point_that_may_part_thousands_is_refused() {
    for name in ["thousands-time.csv", "thousands-size.csv"] {
        assert!(refusal(&["validate", &fixture(name)]).contains("`16.000` is ambiguous"));
    }
    let folder = Scratch::new();
    let profile = |row: &str| {
        folder.file(
            "p.csv",
            format!("KernelName,grd,SQ_WAVES,VALUInsts\n{row}\n"),
        )
    };
    assert!(refusal(&["inspect", &profile("k,16.000,1,2")]).contains("thousands"));
    for row in ["k,256,4.000000,16.500", "k,256.000,4.000,1600.500"] {
        assert_eq!(json(&["inspect", &profile(row)])["rows"][0]["grid"], 256);
    }
}

#[test]
fn plans_hold_back_the_counters_that_older_profilers_refuse() {
    for (device, counter) in [
        ("mi100", "TCC_REQ_sum"),
        ("mi300x", "SQ_INSTS_VALU_MFMA_MOPS_F8"),
    ] {
        let plan = text(&["counters", "--device", device]);
        let named = Vec::from_iter(plan.lines().filter(|line| line.contains(counter)));
        assert!(
            matches!(named[..], [line] if line.starts_with("# optional: "))
                && plan.contains("ROCm")
        );
    }
    let plan = run("counters --device mi100");
    let optional = plan["summary"]["optional_passes"]
        .as_array()
        .unwrap()
        .iter();
    assert_eq!(
        optional
            .map(|pass| pass.as_array().unwrap().len())
            .sum::<usize>(),
        14
    );
}

#[test]
fn a_launch_too_small_for_its_occupancy_says_so() {
    let shown = |n| text(&["predict", "copy", "--device", "mi210", "--param", n]);
    assert!(shown("n=256").contains("only 4 waves") && !shown("n=1048576").contains("has only"));
}

#[test]
fn the_json_of_a_run_takes_the_place_of_its_csv_file() {
    let (folder, trace) = (Scratch::new(), fixture("rocprofv3-trace.json"));
    let times =
        "Agent_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n1,1,fill,1000,15001\n";
    folder.file("out_kernel_trace.csv", times);
    folder.file("out_results.json", text_of("rocprofv3-trace.json"));
    let [both, alone] = [folder.path(""), trace].map(|input| json(&["inspect", &input]));
    let names = ["/measured_ns", "/device", "/recorded"];
    assert_eq!(fields(&both, &names), fields(&alone, &names));
}
