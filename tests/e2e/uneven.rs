//! Launches whose workgroups differ, and kernels that are too long to read in full.

use crate::limits::Agreement;
use crate::support::{json, refusal};
use serde_json::Value;

/// `predict` on the MI210, for a fixture's name and the flags that follow it.
fn arguments(case: &str) -> Vec<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/uneven/");
    let mut words: Vec<String> = case.split(' ').map(str::to_owned).collect();
    words[0].insert_str(0, folder);
    let command = ["predict", "--device", "mi210"].map(str::to_owned);
    command.into_iter().chain(words).collect()
}

fn predict(case: &str) -> Value {
    json(&Vec::from_iter(arguments(case).iter().map(String::as_str)))
}

fn refuse(case: &str) -> String {
    refusal(&Vec::from_iter(arguments(case).iter().map(String::as_str)))
}

fn time(case: &str) -> f64 {
    predict(case)["rows"][0]["predicted_ns"].as_f64().unwrap()
}

fn counter(output: &Value, name: &str) -> f64 {
    output["rows"][0]["counters"][name].as_f64().unwrap()
}

fn compiled(kernel: &str, flags: &str) -> String {
    format!("uneven.s --kernel {kernel} --grid 1048576 --workgroup 256 {flags}")
}

#[track_caller]
fn assert_like_the_simulator(case: &str) {
    let whole = time(&format!("{case} --engine sim --exact"));
    assert_eq!(Agreement::of("exact").miss(case, time(case), whole), None);
}

/// The 200,000 instructions of the slow workgroup's waves, at four clocks each and 1.7 GHz.
const LONG_WAVE_NS: f64 = 200_000.0 * 4.0 / 1.7;

#[test]
fn a_launch_lasts_as_long_as_its_longest_wave_wherever_that_is() {
    for slow in [0, 1, 1777, 4094, 4095] {
        let described = format!("tail.toml --param slow={slow}");
        for case in [
            described,
            compiled("tail", &format!("--arg 2={slow} --arg 3=20000")),
        ] {
            let excess = time(&case) / LONG_WAVE_NS - 1.0;
            assert!((0.0..0.04).contains(&excess), "{case}: {excess}");
        }
    }
}

#[test]
fn a_long_workgroup_that_starts_late_ends_late() {
    let at = |slow: u32| time(&format!("tail.toml --param n=67108864 --param slow={slow}"));
    let stream = at(u32::MAX);
    assert!(at(0) < 1.05 * stream.max(LONG_WAVE_NS));
    assert!(at(262_143) > 0.98 * stream + LONG_WAVE_NS);
}

#[test]
fn uneven_descriptions_take_as_long_as_in_the_simulator() {
    for case in [
        "final-sum.toml",
        "triangle.toml --param n=1024",
        "guarded-loop.toml --param n=1024",
        "idle.toml --param steps=64 --param spare=3",
        "causal.toml --param tiles=12",
        "causal.toml --param tiles=32",
        "periodic.toml --param period=8 --param steps=100",
        "rare.toml",
        "rare.toml --param steps=1",
        "slope.toml",
        "slope.toml --param rising=0",
        "one-wave.toml --param work=64",
        "periodic.toml --param period=2 --param steps=50",
        "snapshot.toml",
        "relay.toml",
    ] {
        assert_like_the_simulator(case);
    }
}

#[test]
fn uneven_compiled_kernels_take_as_long_as_in_the_simulator() {
    for case in [
        "tail --grid 1048576 --workgroup 256 --arg 2=4000 --arg 3=1000",
        "idle --grid 4096,1024 --workgroup 64,4 --arg 2=1000 --arg 3=250 --arg 4=64",
        "triangle --grid 1024 --workgroup 64 --arg 2=1024",
        "snapshot --grid 1024 --workgroup 256 --arg 2=8192 --arg 3=100",
    ] {
        assert_like_the_simulator(&format!("uneven.s --kernel {case}"));
    }
}

#[test]
fn idle_workgroups_add_no_accesses_and_save_no_time() {
    let described = |spare: u32| format!("idle.toml --param spare={spare}");
    let compiled = |spare: u32| {
        format!(
            "uneven.s --kernel idle --grid 2048*{spare},255+{spare} --workgroup 64,4 \
             --arg 2=2048 --arg 3=256 --arg 4=512"
        )
    };
    for case in [described, compiled] {
        let tight = predict(&case(1));
        for spare in [2, 8, 100] {
            let loose = predict(&case(spare));
            for name in ["SQ_INSTS_VMEM_RD", "SQ_INSTS_VMEM_WR"] {
                assert_eq!(counter(&loose, name), counter(&tight, name));
            }
            assert!(time(&case(spare)) >= time(&case(1)), "{}", case(spare));
        }
    }
}

#[test]
fn loops_beyond_the_budget_are_extrapolated_or_refused_by_their_line() {
    let nested = predict("nested.toml");
    assert!(nested["warnings"].to_string().contains("extrapolated"));
    let loads = counter(&nested, "SQ_INSTS_VMEM_RD") / (1024.0 * 16f64.powi(8));
    assert!((loads - 1.0).abs() < 1e-6, "{loads}");

    let long = predict(&compiled("collatz", "--arg 2=50000"));
    assert!(long["warnings"].to_string().contains("extrapolated"));
    assert_eq!(counter(&long, "SQ_INSTS_VMEM_RD"), 16384.0 * 50000.0);
    let message = refuse(&compiled(
        "collatz",
        "--arg 2=1000000 --assume budget=100000",
    ));
    assert!(message.contains("uneven.s:") && message.contains("the loop"));
}

#[test]
fn an_index_beyond_the_lds_is_reported_from_anywhere_in_the_grid() {
    assert!(refuse("lds-overrun.toml").contains("index 100000 is outside `tile`"));
    let warnings =
        |place| predict(&compiled("overrun", &format!("--arg 1={place}")))["warnings"].to_string();
    assert!(warnings(1777).contains("beyond the workgroup's LDS"));
    assert_eq!(warnings(5000), "[]");
}

#[test]
fn every_byte_is_moved_at_any_line_size() {
    for l1 in [32, 64, 128, 256, 512] {
        for l2 in [32, 64, 128, 256, 512] {
            let command = format!(
                "predict copy --device mi210 --param n=4194304 --launch cold \
                 --set l1.line_bytes={l1} --set l2.line_bytes={l2}"
            );
            let output = json(&Vec::from_iter(command.split(' ')));
            for name in ["FETCH_SIZE", "WRITE_SIZE"] {
                let share = counter(&output, name) / 32768.0;
                assert!((share - 1.0).abs() < 0.01, "{name} at {l1}, {l2}: {share}");
            }
        }
    }
}

#[test]
fn workgroups_find_in_the_l1_what_others_of_their_column_have_left() {
    let case = "idle.toml --param steps=2 --param nx=256 --param ny=32768";
    let [analytic, exact] = ["", " --engine sim --exact"]
        .map(|engine| counter(&predict(&format!("{case}{engine}")), "TCP_TCC_READ_REQ_sum"));
    let alone = 4.0 * 8192.0 * 2.0 * 4.0;
    assert!(
        analytic < alone / 4.0 && exact < alone / 4.0,
        "{analytic}, {exact}"
    );
}

#[test]
fn a_ragged_edge_counts_for_its_own_lanes() {
    let folder = crate::support::Scratch::new();
    for width in [600, 520, 970] {
        let text = format!(
            "format = 1\ngrid = [1024, 128]\nworkgroup = 64\narrays.a.element = 4\n\
             body = 'if x < {width} {{ repeat 64 as k {{ load a[((k * 128 + y) * 1024 + x) * 4] }} }}'"
        );
        let kernel = folder.file("ragged.toml", text);
        let output = crate::support::run(&format!("predict {kernel} --device mi210 --launch cold"));
        let fetched = crate::support::number(&output["rows"][0]["counters"]["FETCH_SIZE"]);
        assert!(
            (fetched / f64::from(width * 128) - 1.0).abs() < 0.02,
            "{width}: {fetched}"
        );
    }
}
