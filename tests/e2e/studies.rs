//! Architecture studies whose answers once named the wrong cause, or none.

use crate::support::{Scratch, column, data, number, run, text, words};
use serde_json::{Value, json};

const PANEL: &str = "tests/fixtures/studies/panel.toml --device mi210 --param rows=65536";

fn times(command: &str) -> Vec<f64> {
    column(&run(command), "predicted_ns")
        .iter()
        .map(number)
        .collect()
}

#[test]
fn an_answer_is_marked_where_the_hash_hides_a_conflict() {
    let row = |pitch| run(&format!("predict {PANEL} --param pitch={pitch}"))["rows"][0].take();
    assert!(row(512)["unvalidated"].to_string().contains("hash hides"));
    assert_eq!(
        (&row(512)["interval"], &row(544)["unvalidated"]),
        (&json!("extrapolated"), &json!([]))
    );
}

#[test]
fn misaligned_rows_are_one_finding_and_no_reuse_is_blamed_where_there_is_none() {
    let folder = Scratch::new();
    let plot = folder.path("panel.svg");
    let summary = run(&format!(
        "sweep {PANEL} --vary pitch=32..2200 --plot {plot}"
    ))["summary"]
        .take();
    // The few pitches that meet in a bank of memory are a finding of their own.
    let sets = summary["values_to_avoid"].as_array().unwrap().iter();
    let [set] = Vec::from_iter(sets.filter(|set| set["cause"] != "dram_banks"))[..] else {
        panic!("{}", summary["values_to_avoid"]);
    };
    assert_eq!(
        [&set["pattern"], &set["cause"]],
        ["not_multiples", "partial_lines"]
    );
    assert!(set["explanation"].as_str().unwrap().contains("misaligned"));
    assert!(!summary.to_string().contains("l2_misses"));
    assert!(!std::fs::read_to_string(plot).unwrap().contains('…'));
}

#[test]
fn a_gain_has_its_own_cause() {
    let sweep = "sweep tests/fixtures/studies/strided.toml --device mi210 --vary stride=2047,2049,4095,4097";
    let regimes = run(sweep)["summary"]["regimes"].take();
    let brief = |own: &Value| json!([own["from"], own["cause"], own["relief"]]);
    let found = Value::from_iter(regimes.as_array().unwrap().iter().map(brief));
    assert_eq!(
        found,
        json!([[2047, "l2_misses", null], [4095, null, "l2_misses"]])
    );
}

#[test]
fn more_channels_do_nothing_for_a_few_hot_lines() {
    let times =
        times("sweep histogram --device mi210 --param n=1048576 --vary l2.channels=8..128*2");
    assert!(
        times
            .iter()
            .all(|time| (time / times[0] - 1.0).abs() < 0.01),
        "{times:?}"
    );
}

#[test]
fn sweep_compare_and_what_if_name_one_cause_in_the_same_words() {
    let launch =
        "--device mi100 --set dram.crowding=0.5 --param n=268435456 --param workgroup=1024";
    let swept =
        run(&format!("sweep copy {launch} --vary cus=60,240"))["summary"]["regimes"][1].take();
    assert_eq!(swept["cause"], "crowding");
    let sentence = swept["explanation"].as_str().unwrap();
    assert!(sentence.contains("`dram.crowding`"));
    let folder = Scratch::new();
    let card = folder.file(
        "few.toml",
        "format = 1\nextends = 'mi100'\ncus = 60\ndram.crowding = 0.5",
    );
    let moved = format!(
        "what-if copy --device {card} --param n=268435456 --param workgroup=1024 --set cus=240"
    );
    assert!(text(&words(&moved)).contains(sentence));

    let swept = run("sweep transpose-padded --device mi210 --param n=1024 --vary pad=0,1")["summary"]["cliffs"][0].take();
    let compared = run(
        "compare transpose-padded transpose-padded --device mi210 --param n=1024 --before pad=1 --after pad=0",
    );
    let why = &compared["rows"][0]["why"];
    assert_eq!(why["cause"], swept["cause"]);
    assert!(
        why["text"]
            .as_str()
            .unwrap()
            .starts_with(swept["explanation"].as_str().unwrap())
    );
}

#[test]
fn one_key_limits_the_misses_in_flight_in_both_engines() {
    let sweep = "sweep gather --device mi210 --param n=262144 --param span=33554432 --vary l1.misses_in_flight=8,214";
    for engine in ["analytic", "sim"] {
        let times = times(&format!("{sweep} --engine {engine}"));
        assert!(times[0] > 3.0 * times[1], "{engine}: {times:?}");
    }
}

#[test]
fn a_key_that_cannot_act_says_why() {
    for (setting, reason) in [
        ("llc.size_mib=2x", "it is 0 on this device"),
        ("llc.bandwidth_gbs=100", "no last-level cache"),
        ("sim.dram_loss=0.5", "--engine sim"),
        (
            "matrix.f64_per_cycle=2x",
            "no instruction that it applies to",
        ),
    ] {
        let warnings =
            run(&format!("predict copy --device mi210 --set {setting}"))["warnings"].to_string();
        assert!(warnings.contains(reason), "{setting}: {warnings}");
    }
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn a_librarys_product_stays_on_the_matrix_units_and_within_their_peak() {
    let gemms = data("apps/mi210-gemm-six-ways");
    let row = run(&format!("what-if {gemms} --kernel Cijk --to mi300x"))["rows"][0].take();
    assert_eq!(row["bound"], "matrix");
    assert!(
        2.0 * 4096f64.powi(3) / number(&row["low_ns"]) <= 163.5e3,
        "{row}"
    );
    let within = run(&format!(
        "sweep {gemms} --vary cus=60..240+20 --cost cus --where cost<150"
    ));
    assert_eq!(column(&within, "cost"), [60.0, 80.0, 100.0, 120.0, 140.0]);
}

#[test]
fn each_regime_names_the_demand_that_changed_and_no_other() {
    let cases = [
        (
            "pointer-chase --device mi210 --vary bytes=4096..1073741824*4",
            json!([null, "l1_misses", "footprint", "translation"]),
        ),
        (
            "laplacian --device mi210 --param nz=64 --vary dram.latency_ns=100,1600",
            json!([null, "miss_queue"]),
        ),
        (
            "l1-stride --device mi210 --param element=16 --param loads=256 --vary l1.bytes_per_cycle=0.5x,1x,2x",
            json!([null]),
        ),
        (
            "copy --vary device=gtx260,mi210,mi300x",
            json!([null, null, null]),
        ),
        (
            "copy --device mi300x --param n=268435456 --vary power.cap_w=150,200,300,500,750,1000",
            json!(["power_cap", null]),
        ),
    ];
    for (sweep, causes) in cases {
        let regimes = run(&format!("sweep {sweep}"))["summary"]["regimes"].take();
        let found = regimes
            .as_array()
            .unwrap()
            .iter()
            .map(|own| own["cause"].clone());
        assert_eq!(Value::from_iter(found), causes, "{sweep}");
    }
}

#[test]
fn under_the_cap_the_peak_clock_changes_nothing() {
    let times = times(
        "sweep copy --device mi300x --param n=268435456 --set power.cap_w=500 --vary clock_mhz=2100,3000,8000",
    );
    let is_alike = |time: &f64| (time / times[0] - 1.0).abs() < 2e-3;
    assert!(times.iter().all(is_alike), "{times:?}");
}

#[test]
fn more_memory_channels_say_that_they_share_the_same_bandwidth() {
    let warnings = |more| {
        run(&format!(
            "predict copy --device mi210 --set dram.channels=64 {more}"
        ))["warnings"]
            .to_string()
    };
    assert!(warnings("").contains("`dram.bandwidth_gbs` is still the sum"));
    assert_eq!(warnings("--set dram.bandwidth_gbs=2x"), "[]");
}
