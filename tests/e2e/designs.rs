//! Design spaces: whole devices as a variable, budgets, pages, and rows that are written as they come.

use crate::support::{Scratch, column, json, number, refusal, run, text, words};
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

const PROFILE: &str = "tests/fixtures/invented-profile.csv --device mi210";
const SPACE: &str = "sweep mixbench --device mi300x --param iterations=64 --vary cus=76..304+76 --vary power.cap_w=400,750";

fn numbers(output: &Value, field: &str) -> Vec<f64> {
    column(output, field).iter().map(number).collect()
}

#[test]
fn each_device_gives_what_predicting_on_it_does() {
    let output = run(
        "sweep laplacian --set clock_mhz=0.5x --vary cus=1x,0.5x --vary device=mi210,mi300x,mi355x --param nz=16",
    );
    for row in output["rows"].as_array().unwrap() {
        let [device, cus] = ["device", "cus"].map(|name| row["params"][name].as_str().unwrap());
        let alone = run(&format!(
            "predict laplacian --param nz=16 --device {device} --set clock_mhz=0.5x --set cus={cus}"
        ));
        assert_eq!(row["device"], device);
        assert_eq!(row["predicted_ns"], alone["rows"][0]["predicted_ns"]);
    }
    assert_eq!(numbers(&output, "speedup")[0], 1.0);
    assert!(refusal(&words("sweep copy --vary device=mi210,mi2100")).contains("mi2100"));
}

#[test]
fn a_profile_is_carried_to_each_device_as_what_if_carries_it() {
    let swept = run(&format!(
        "sweep {PROFILE} --kernel stream --vary device=mi100,mi300x"
    ));
    for (device, speedup) in ["mi100", "mi300x"]
        .into_iter()
        .zip(numbers(&swept, "speedup"))
    {
        let moved = run(&format!("what-if {PROFILE} --kernel stream --to {device}"));
        let (before, gains) = (
            numbers(&moved, "baseline_model_ns"),
            numbers(&moved, "speedup"),
        );
        let after: f64 = before
            .iter()
            .zip(gains)
            .map(|(time, gain)| time / gain)
            .sum();
        assert!((before.iter().sum::<f64>() / after / speedup - 1.0).abs() < 1e-9);
    }
    assert!(
        refusal(&words(&format!("sweep {PROFILE} --vary device=gtx260")))
            .contains("instruction set")
    );
}

#[test]
fn cost_power_and_energy_choose_price_and_rank_the_designs() {
    let all = run(SPACE);
    let figures = Vec::from_iter(all["rows"].as_array().unwrap().iter().map(|row| {
        let [power, energy] = ["power_w", "energy_j"].map(|field| number(&row[field]));
        (
            number(&row["params"]["cus"]) + 1e3 * energy,
            power,
            number(&row["point"]),
        )
    }));
    let flags = [
        "--cost",
        "cus + 1000 * energy_j",
        "--where",
        "cost < 320 && power_w < 500",
        "--best",
        "2",
    ];
    let chosen = json(&[&words(SPACE)[..], &flags].concat());
    let wanted = Vec::from_iter(figures.iter().filter(|own| own.0 < 320.0 && own.1 < 500.0));
    assert!((2..6).contains(&wanted.len()), "{figures:?}");
    assert_eq!(
        numbers(&chosen, "point"),
        Vec::from_iter(wanted.iter().map(|own| own.2))
    );
    let mut costs = numbers(&chosen, "cost").into_iter().zip(wanted);
    assert!(costs.all(|(cost, own)| (cost - own.0).abs() < 1e-9));
    let best = &chosen["summary"]["ranking"][0];
    assert!(
        ["cost", "power_w", "energy_j", "speedup"]
            .iter()
            .all(|field| best[field].is_f64()),
        "{best}"
    );
    assert_eq!(chosen["summary"]["today"]["params"]["cus"], 304);
    for (flags, cause) in [
        (&["--where", "cost < 1"][..], "with --cost"),
        (&["--where", "power_w < 1"], "holds at no point"),
        (
            &["--vary", "n=1024,2048", "--where", "speedup > 1"],
            "only a sweep of devices",
        ),
    ] {
        assert!(
            refusal(&[&words(SPACE), flags].concat()).contains(cause),
            "{flags:?}"
        );
    }
    let keys = ["idle_w", "cu_clock_pj", "register_pj", "dram_byte_pj"];
    let without = keys.map(|key| format!("--set power.{key}=0")).join(" ");
    let sweep = format!("sweep copy --device gtx260 {without} --vary cus=12,24 --cost power_w");
    assert!(refusal(&words(&sweep)).contains("no `power.*` keys"));
}

#[test]
fn a_csv_file_has_the_counters_of_every_point_though_its_header_comes_first() {
    for command in [
        "sweep copy --vary device=mi210,mi355x,gtx260 --vary l2.channels=8,64",
        "sweep laplacian --device mi210 --param nx=64 --param ny=64 --param nz=8 --vary wy=6,4 --vary l2.channels=2,4 --engine sim",
    ] {
        let csv = text(&words(&format!("{command} --csv")));
        let header = words(csv.lines().next().unwrap()).concat();
        for row in run(command)["rows"].as_array().unwrap() {
            for name in row["counters"]
                .as_object()
                .into_iter()
                .flat_map(|all| all.keys())
            {
                assert!(
                    header
                        .split(',')
                        .any(|own| own == format!("counters.{name}")),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn a_long_sweep_that_is_killed_has_written_its_first_rows() {
    let command = "sweep laplacian --device mi210 --vary pitch=512..100000";
    for (format, head) in [("--csv", 1), ("--json", 6)] {
        let mut sweep = Command::new(env!("CARGO_BIN_EXE_wavecast"));
        let mut sweep = sweep
            .args(words(command))
            .arg(format)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(sweep.stdout.take().unwrap())
            .lines()
            .skip(head);
        let rows = [(); 2].map(|()| lines.next().unwrap().unwrap());
        assert!(sweep.try_wait().unwrap().is_none());
        sweep.kill().and_then(|()| sweep.wait()).unwrap();
        for (point, row) in rows.iter().enumerate() {
            let start = row.trim_start().trim_start_matches("{\"point\":");
            assert!(
                start.starts_with(&format!("{point},")) && row.contains("laplacian"),
                "{row}"
            );
        }
    }
}

#[test]
fn the_page_labels_the_front_marks_today_and_maps_the_limits() {
    let folder = Scratch::new();
    let file = folder.path("page.html");
    let vary = "--vary cus=26..208*2 --vary dram.bandwidth_gbs=400..3200*2 --cost cus+0.05*dram.bandwidth_gbs";
    text(&words(&format!(
        "sweep examples/mix.toml {vary} --report {file}"
    )));
    let page = std::fs::read_to_string(file).unwrap();
    let drawn = Vec::from_iter(
        page.split("</text>")
            .filter_map(|part| Some(part.rsplit_once('>')?.1.trim())),
    );
    for label in [
        "today: mi210",
        "26 / 400",
        "208 / 3200",
        "DRAM bandwidth",
        "L1 and address units",
    ] {
        assert!(drawn.contains(&label), "{label}");
    }
    // Doubling values are evenly spaced, with ticks at powers of two.
    assert!(["32", "64", "128"].iter().all(|tick| drawn.contains(tick)));
    assert!(
        !drawn.concat().contains('…')
            && page.contains("<td class=\"n\" style=\"background: rgb(0 114 178")
    );
}

#[test]
fn a_condition_reads_the_sustained_clock() {
    let sweep = "sweep copy --device mi300x --param n=268435456 --vary power.cap_w=200,750";
    let clocks = numbers(&run(sweep), "clock_mhz");
    assert!(clocks[0] < 1000.0);
    let kept = run(&format!("{sweep} --where sustained_mhz>1000"));
    assert_eq!(numbers(&kept, "clock_mhz"), clocks[1..]);
}

#[test]
fn todays_chip_is_its_own_point_among_factors() {
    let table = text(&words(
        "sweep mixbench --param iterations=256 --vary device=mi210,mi300x --vary cus=1x,2x --cost cus",
    ));
    let todays = Vec::from_iter(table.lines().filter(|line| line.ends_with("today")));
    assert!(
        matches!(todays[..], [only] if only.starts_with(" mi210   1x")),
        "{table}"
    );
}

#[test]
fn an_empty_shard_is_an_empty_csv_file() {
    let sweep = "sweep copy --device mi210 --vary cus=1x,2x --shard 5/5 --csv";
    let shards = (1..=5).map(|part| text(&words(&sweep.replace("5/5", &format!("{part}/5")))));
    assert_eq!(shards.filter(String::is_empty).count(), 3);
}
