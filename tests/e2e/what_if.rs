use crate::support::{data, json, number, refusal, run, wavecast};
use serde_json::Value;

const PROFILE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/fixtures/invented-profile.csv"
);

const MEMORY_ONLY: &str = "Index,KernelName,grd,wgr,BeginNs,EndNs,FETCH_SIZE,WRITE_SIZE\n\
                           0,smooth,67108864,256,1000,801000,524288,524288\n";

fn asking<'a>(profile: &'a str, flags: &[&'a str]) -> Vec<&'a str> {
    [&["what-if", profile, "--device", "mi210"], flags].concat()
}

#[test]
fn more_bandwidth_speeds_up_what_memory_limits() {
    let output = json(&asking(PROFILE, &["--set", "dram.bandwidth_gbs=1.2x"]));
    let (stream, arithmetic) = (&output["rows"][1], &output["rows"][2]);
    assert_eq!(stream["baseline_ns"], 790_000.0);
    assert_eq!(stream["baseline_bound"], "dram");
    let [before, after] = ["1x", "1.2x"].map(|factor| {
        let set = format!("--set=dram.bandwidth_gbs={factor}");
        number(&json(&["predict", PROFILE, "--device", "mi210", &set])["rows"][1]["predicted_ns"])
    });
    let speedup = number(&stream["speedup"]);
    assert!((speedup - before / after).abs() < 1e-9 && speedup > 1.0 && speedup <= 1.2);
    assert!(number(&arithmetic["speedup"]) < 1.01);
    let baseline = number(&stream["speedup"]) * number(&stream["predicted_ns"]);
    assert!((baseline - 790_000.0).abs() < 1e-6);
    let summary = &output["summary"];
    assert_eq!(summary["baseline_ns"], 6_698_000.0);
    assert_eq!(summary["kernels"][0]["kernel"], "matrix<double>");
    assert_eq!(summary["kernels"][2]["dispatches"], 2);
    let mut best = [0, 1].map(|place| summary["ranking"][place]["key"].as_str().unwrap());
    best.sort_unstable();
    assert_eq!(best, ["clock_mhz", "cus"]);
}

#[test]
fn registers_and_lds_change_the_occupancy() {
    for flags in [["--vgprs", "256"], ["--lds", "32768"]] {
        let output = json(&[asking(PROFILE, &flags), vec!["--kernel", "stream"]].concat());
        let row = &output["rows"][0];
        assert_eq!(row["baseline_occupancy"]["waves_per_cu"], 32);
        assert_eq!(row["occupancy"]["waves_per_cu"], 8);
        assert!(number(&row["speedup"]) < 0.95);
    }
}

#[test]
fn a_kernel_that_cannot_run_on_the_target_has_no_answer() {
    let output = json(&asking(PROFILE, &["--to", "mi100"]));
    assert!(output["rows"][3]["speedup"].is_null());
    assert_eq!(output["rows"][1]["device"], "mi100");
    assert_eq!(output["summary"]["answered"], 4);
    let warnings = output["warnings"].to_string();
    assert!(warnings.contains("no f64 matrix instructions") && warnings.contains("lacks packed"));
}

#[test]
fn what_needs_addresses_is_refused() {
    for change in [
        "l2.size_kib=2x",
        "l2.hash=none",
        "l1.line_bytes=128",
        "tlb.reach_mib=2x",
        "llc.size_mib=256",
    ] {
        let message = refusal(&asking(PROFILE, &["--set", change]));
        assert!(message.contains("kernel description"), "{message}");
    }
    let folder = tempfile::tempdir().unwrap();
    let card = folder.path().join("big.toml").display().to_string();
    std::fs::write(
        &card,
        "format = 1\nextends = \"mi210\"\nl2.size_kib = 32768",
    )
    .unwrap();
    assert!(refusal(&asking(PROFILE, &["--to", &card])).contains("l2.size_kib"));
    assert!(refusal(&asking(PROFILE, &["--to", "gtx260"])).contains("instruction set"));
}

#[test]
fn a_partial_profile_answers_only_what_it_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let profile = folder.path().join("results.csv").display().to_string();
    std::fs::write(&profile, MEMORY_ONLY).unwrap();
    let output = json(&asking(&profile, &["--set", "dram.bandwidth_gbs=1.2x"]));
    assert!(number(&output["rows"][0]["speedup"]) > 1.05);
    let mut ranking = output["summary"]["ranking"].as_array().unwrap().iter();
    let sensitivity = ranking
        .find(|sensitivity| sensitivity["key"] == "issue.f64_cycles")
        .unwrap();
    assert!(sensitivity["speedup"].is_null());
    let message = refusal(&asking(&profile, &["--set", "issue.f64_cycles=2"]));
    assert!(message.contains("lacks instruction counts"), "{message}");
}

#[test]
fn the_report_has_rooflines_and_keeps_names_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.html").display().to_string();
    wavecast(&asking(PROFILE, &["--to", "mi250x", "--report", &report]))
        .assert()
        .success();
    let page = std::fs::read_to_string(report).unwrap();
    assert!(page.contains("Roofline of mi210") && page.contains("Roofline of mi250x"));
    assert!(!page.contains("<double>"));
}

/// The mean error in percent for each element type. `--nocapture` shows them, and the coverage.
fn carried_mixbench(from: &str, to: &str) -> [f64; 5] {
    let case = |card| {
        format!(
            "{}/validation/recordings/mixbench-{card}-counters.toml",
            env!("CARGO_MANIFEST_DIR")
        )
    };
    let carried = json(&[
        "what-if",
        &data(&format!("workloads/mixbench-{from}")),
        "--to",
        to,
    ]);
    let recorded = json(&["predict", &case(to)]);
    let (mut errors, mut covered) = ([0.0; 5], 0);
    // After the fill and the warm-up come five types for each of 33 iteration counts.
    for index in 0..165 {
        let (row, measured) = (
            &carried["rows"][index + 2],
            number(&recorded["rows"][index + 2]["measured_ns"]),
        );
        errors[index % 5] += 100.0 * (number(&row["predicted_ns"]) / measured - 1.0).abs() / 33.0;
        covered +=
            usize::from((number(&row["low_ns"])..=number(&row["high_ns"])).contains(&measured));
    }
    println!(
        "{from} to {to}: float, float2, double, half2, int {errors:.1?}; {covered} of 165 covered"
    );
    errors
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn mixbench_carries_over_between_the_cards() {
    let errors = [["mi210", "mi100"], ["mi100", "mi210"]].map(|[from, to]| {
        let types = ["float", "float2", "double", "half2", "int"];
        (types.map(|name| format!("{name} to {to}")).into_iter()).zip(carried_mixbench(from, to))
    });
    crate::limits::check("what_if", errors.into_iter().flatten());
}

#[test]
fn moving_to_an_mi300_says_what_changes_for_each_kernel() {
    let profile = "Index,KernelName,grd,wgr,BeginNs,EndNs,FETCH_SIZE,WRITE_SIZE,TCP_TCC_READ_REQ_sum\n\
                   0,stream,67108864,256,1000,801000,524288,524288,8388608\n\
                   1,stencil,67108864,256,1000,801000,524288,524288,25165824\n\
                   2,narrow,32768,256,1000,81000,65536,0,1048576\n";
    let folder = crate::support::Scratch::new();
    let output = json(&asking(&folder.file("p.csv", profile), &["--to", "mi300x"]));
    let causes = |name: &str| {
        let mut kernels = output["summary"]["kernels"].as_array().unwrap().iter();
        let reasons = &kernels.find(|own| own["kernel"] == name).unwrap()["reasons"];
        Vec::from_iter(
            reasons
                .as_array()
                .unwrap()
                .iter()
                .map(|own| own["cause"].clone()),
        )
    };
    assert_eq!(causes("stream"), ["limit"]);
    assert_eq!(causes("stencil"), ["limit", "dies", "llc"]);
    assert_eq!(causes("narrow"), ["limit", "small_grid", "tail", "llc"]);
    let [stream, stencil] = [0, 1].map(|row| &output["rows"][row]);
    // Three readers of a line fall on 8 × (1 − (7/8)³) dies.
    let fetched = |row: &Value| number(&row["counters"]["FETCH_SIZE"]);
    assert!((fetched(stencil) / fetched(stream) - 2.64).abs() < 0.01);
    assert_eq!(stencil["bound"], "llc");
    assert_eq!(
        stencil["uncertainties"][0]["cause"],
        "which dies share lines"
    );
}

#[test]
fn leaving_the_infinity_cache_keeps_the_interval_in_bounds() {
    let output = json(&["what-if", PROFILE, "--device", "mi300x", "--to", "mi210"]);
    let summary = &output["summary"];
    assert!(number(&summary["high_ns"]) < 3.0 * number(&summary["predicted_ns"]));
}

#[test]
fn a_description_is_predicted_on_both_devices_and_ranks_its_caches() {
    let launch = "gather --device mi210 --param n=4194304 --param span=1310720";
    let output = run(&format!("what-if {launch} --set l2.size_kib=1.25x"));
    let [before, after] = ["", "--set l2.size_kib=1.25x"]
        .map(|set| run(&format!("predict {launch} {set}"))["rows"][0].take());
    let row = &output["rows"][0];
    assert_eq!(row["baseline_ns"], before["predicted_ns"]);
    for field in ["predicted_ns", "low_ns", "high_ns", "energy_j"] {
        assert!(
            (number(&row[field]) / number(&after[field]) - 1.0).abs() < 1e-9,
            "{field}"
        );
    }
    // Errors that both predictions share are not in their ratio.
    let width = |low: &str, high: &str| number(&row[high]) / number(&row[low]);
    assert!(width("speedup_low", "speedup_high") < width("low_ns", "high_ns"));
    let gain = |output: &Value, key: &str| {
        let mut ranking = output["summary"]["ranking"].as_array().unwrap().iter();
        number(&ranking.find(|own| own["key"] == key).unwrap()["speedup"])
    };
    assert!(gain(&output, "l2.size_kib") > 1.05 && gain(&output, "cu.wave_slots") > 0.999);
    let strided = run("what-if copy --device mi210 --param stride=512 --set l2.hash=none");
    assert!(gain(&strided, "l2.hash") > 2.0);
}

#[test]
fn a_compiled_kernel_takes_its_launch_from_the_flags() {
    let launch = "tests/fixtures/uneven/uneven.s --device mi210 --kernel collatz --grid 1048576 --workgroup 256 --arg 2=100";
    let time = |set| number(&run(&format!("predict {launch} {set}"))["rows"][0]["predicted_ns"]);
    let speedup =
        number(&run(&format!("what-if {launch} --set clock_mhz=0.5x"))["summary"]["speedup"]);
    assert!(
        speedup < 0.9 && (speedup * time("--set clock_mhz=0.5x") / time("") - 1.0).abs() < 1e-9
    );
}

#[test]
fn no_answer_beats_the_targets_peak_rates() {
    // This dispatch moves 1 GiB at the MI210's peak, which the model would not believe.
    let folder = crate::support::Scratch::new();
    let profile = folder.file("fast.csv", MEMORY_ONLY.replace("801000", "657000"));
    let row = json(&asking(
        &profile,
        &[
            "--set",
            "dram.read_efficiency=1",
            "--set",
            "dram.turnaround=0",
        ],
    ))["rows"][0]
        .take();
    let at_peak = 2f64.powi(30) / 1638.4;
    assert!(
        number(&row["low_ns"]) >= at_peak * 0.9999
            && number(&row["predicted_ns"]) >= number(&row["low_ns"]),
        "{row}"
    );
}
