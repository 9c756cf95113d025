//! `--engine sim`, `--engine both`, `--exact` and `--timeline`.

use crate::accuracy::expand;
use crate::limits::{Agreement, check, miss, section};
use crate::support::{data, json, number, refusal, wavecast};
use serde::Deserialize;
use serde_json::Value;
use std::path::Path;
use wavecast::input::{Options, Workload};
use wavecast::study::{Comparison, Engine};

const COPY: [&str; 6] = ["predict", "copy", "--device", "mi210", "--engine", "sim"];

fn copy(more: &[&str]) -> Value {
    json(&[&COPY, more].concat())
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
fn the_copy_has_the_analytic_engines_work_and_its_own_stalls() {
    let (simulated, analytic) = (copy(&[]), json(&COPY[..4]));
    assert_eq!(simulated["engine"], "sim");
    let (simulated, analytic) = (&simulated["rows"][0], &analytic["rows"][0]);
    for name in [
        "SQ_WAVES",
        "SQ_INSTS",
        "TCP_TCC_READ_REQ_sum",
        "TCC_WRITE_sum",
    ] {
        assert_eq!(
            simulated["counters"][name], analytic["counters"][name],
            "{name}"
        );
    }
    let times = [analytic, simulated].map(|row| number(&row["predicted_ns"]));
    assert_eq!(Agreement::of("copy").miss("copy", times[0], times[1]), None);
    assert_eq!(simulated["simulation"]["extrapolated"], false);
    let stalls = simulated["simulation"]["stalls"].as_object().unwrap();
    assert!((stalls.values().map(number).sum::<f64>() - 1.0).abs() < 1e-9);
    let table = wavecast(&COPY)
        .args(["--param", "n=4096"])
        .assert()
        .success();
    table.stdout(predicates::str::contains("by global memory"));
}

#[test]
fn extrapolation_is_announced_and_exact_turns_it_off() {
    let large = ["--param", "n=12000000", "--set", "l2.size_kib=1024"];
    let (quick, exact) = (copy(&large), copy(&[&large[..], &["--exact"]].concat()));
    assert!(quick["warnings"].to_string().contains("extrapolated"));
    assert!(!exact["warnings"].to_string().contains("extrapolated"));
    assert!(!exact["rows"][0].to_string().contains("sampling"));
    assert!(number(&quick["rows"][0]["simulation"]["simulated_share"]) < 1.0);
    assert_eq!(exact["rows"][0]["simulation"]["simulated_share"], 1.0);
}

#[test]
fn the_timeline_has_every_wave_and_adds_up_to_the_traffic() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("copy.json");
    copy(&[
        "--param",
        "n=262144",
        "--launch",
        "cold",
        "--timeline",
        text(&path),
    ]);
    let trace: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap().iter();
    assert_eq!(
        events
            .clone()
            .filter(|event| event["cat"] == "wave")
            .count(),
        4096
    );
    assert!(events.clone().any(|event| event["name"] == "channel 31"));
    let bandwidth: Vec<_> = events
        .filter(|event| event["name"] == "DRAM GB/s")
        .collect();
    let bytes = bandwidth.windows(2).map(|pair| {
        1e3 * (number(&pair[1]["ts"]) - number(&pair[0]["ts"])) * number(&pair[0]["args"]["mean"])
    });
    assert!((bytes.sum::<f64>() / f64::from(4 << 20) - 1.0).abs() < 0.01);
}

#[test]
fn what_does_not_apply_is_refused() {
    let copy = |more: &[&str]| refusal(&[&COPY[..4], more].concat());
    assert!(copy(&["--exact"]).contains("--exact applies only to the simulator"));
    assert!(copy(&["--timeline", "t.json"]).contains("--timeline applies only to the simulator"));
    assert!(copy(&["--engine", "both"]).contains("only to `wavecast validate`"));
    assert!(copy(&["--set", "sim.arbitration=newest"]).contains("oldest, round_robin"));
    assert!(copy(&["--engine", "sim", "--exact", "--param", "n=1e12"]).contains("budget"));
    let run = [
        "predict",
        "mixbench-mi100-times",
        "--engine",
        "sim",
        "--timeline",
        "t.json",
    ];
    assert!(refusal(&run).contains("one launch"));
    for command in ["predict", "validate"] {
        let message = refusal(&[command, "radixsort-gtx260", "--engine", "sim"]);
        assert!(message.contains("a trace has no addresses"), "{message}");
    }
}

#[test]
fn both_engines_stand_side_by_side_at_any_thread_count() {
    let folder = tempfile::tempdir().unwrap();
    let (table, report) = (
        folder.path().join("rows.csv"),
        folder.path().join("both.html"),
    );
    let rows = "device,kernel,n,time_ns\nmi210,copy,65536,5000\nmi100,gather,30000,9000\n";
    std::fs::write(&table, rows).unwrap();
    let args = |engine| {
        [
            "validate",
            text(&table),
            "radixsort-gtx260",
            "--engine",
            engine,
        ]
    };
    let both = json(&[&args("both")[..], &["--report", text(&report)]].concat());
    for engine in ["analytic", "sim"] {
        let alone = json(&args(engine));
        for row in 0..3 {
            assert_eq!(
                both["rows"][row][engine]["predicted_ns"],
                alone["rows"][row]["predicted_ns"]
            );
        }
    }
    assert_eq!(both["summary"]["shared_rows"]["difference"]["count"], 2);
    assert!(
        std::fs::read_to_string(report)
            .unwrap()
            .contains("Errors of the two engines")
    );
    wavecast(&args("both"))
        .args(["--max-error", "0"])
        .assert()
        .code(1);
    let [one, four] = ["1", "4"].map(|threads| {
        let mut command = wavecast(&args("sim"));
        command
            .arg("--json")
            .env("RAYON_NUM_THREADS", threads)
            .output()
            .unwrap()
            .stdout
    });
    assert_eq!(one, four);
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Limit {
    input: String,
    every: usize,
    mean_pct: f64,
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn the_recordings_are_within_their_limits() {
    let limits: Vec<Limit> = section("simulator");
    let misses = limits.iter().filter_map(|limit| {
        let mut workload = Workload::open(&expand(&limit.input)[0], &Options::default()).unwrap();
        workload.jobs = workload.jobs.into_iter().step_by(limit.every).collect();
        let compared = Comparison::new(workload, Engine::Sim(Default::default())).unwrap();
        let error = compared.score.model.unwrap().mean_pct;
        miss(&limit.input, error, limit.mean_pct)
    });
    assert_eq!(Vec::from_iter(misses), [""; 0]);
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn mixbench_and_the_copy_have_the_recorded_residency() {
    let mut errors = Vec::new();
    for device in ["mi100", "mi210"] {
        for (recording, name, kernel) in [
            ("vcopy", "vecCopy", &["copy"][..]),
            (
                "mixbench",
                "<float, 256, 8u, 8u>",
                &["mixbench", "--param", "iterations=8"],
            ),
            (
                "mixbench",
                "<float, 256, 8u, 256u>",
                &["mixbench", "--param", "iterations=256"],
            ),
        ] {
            let recorded = json(&["inspect", &data(&format!("workloads/{recording}-{device}"))]);
            let mut rows = recorded["rows"].as_array().unwrap().iter();
            let recorded = rows
                .rfind(|row| row["kernel"].to_string().contains(name))
                .unwrap();
            let simulated =
                json(&[&["predict", "--engine", "sim", "--device", device], kernel].concat());
            let [recorded, simulated] = [recorded, &simulated["rows"][0]].map(|row| {
                number(&row["counters"]["SQ_WAVE_CYCLES"])
                    / number(&row["counters"]["SQ_BUSY_CU_CYCLES"])
            });
            let error = 100.0 * (simulated / recorded - 1.0).abs();
            errors.push((format!("{} on {device}", kernel.join(" ")), error));
        }
    }
    check("residency", errors);
}

#[test]
fn a_loop_that_would_hide_behind_memory_if_thinned_still_takes_its_time() {
    let launch = "predict mixbench --device mi100 --param type=float2 --param iterations=512";
    let [analytic, simulated] = ["analytic", "sim"].map(|engine| {
        let command: Vec<_> = launch.split(' ').chain(["--engine", engine]).collect();
        number(&json(&command)["rows"][0]["predicted_ns"])
    });
    assert!((simulated / analytic - 1.0).abs() < 0.02, "{simulated}");
}
