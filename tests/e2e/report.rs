//! What the validation report says. `browser` tests how it shows.

use crate::support::{Scratch, column, json, number, profile, report, with_counters};
use serde_json::Value;

fn report_of(trace: &str) -> String {
    report(&[
        &Scratch::new().file("trace.csv", trace),
        "--device",
        "mi210",
    ])
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).expect(start);
    rest.split_once(end).expect(end).0
}

fn worst_row(page: &str) -> &str {
    between(
        between(page, "<ol class=\"entries\">", "</ol>"),
        "<li>",
        "</li>",
    )
}

/// The lines of the data of the first figure whose file's name ends in this.
fn data_of<'a>(page: &'a str, name: &str) -> Vec<&'a str> {
    let link = between(page, &format!("{name}.csv\" href=\""), "\"");
    link.split_once(',')
        .unwrap()
        .1
        .split_terminator("%0A")
        .collect()
}

/// The prediction for the first dispatch of a [`profile`].
fn prediction() -> Value {
    let folder = Scratch::new();
    let trace = folder.file("trace.csv", profile(&[("k", 20_000)]));
    json(&["predict", &trace, "--device", "mi210"])["rows"][0].take()
}

#[test]
fn a_likely_cause_follows_from_the_counters_and_not_from_the_name() {
    let predicted = prediction();
    let counter = |name: &str| number(&predicted["counters"][name]);
    let cause = |name, slowdown: f64, counters: &[(&str, f64)]| {
        let time = (slowdown * number(&predicted["predicted_ns"])) as u64;
        let life = [("SQ_WAVE_CYCLES", slowdown)];
        let scaled = |&(name, factor)| (name, vec![factor * counter(name)]);
        let columns = Vec::from_iter(life.iter().chain(counters).map(scaled));
        let page = report_of(&with_counters(&profile(&[(name, time)]), &columns));
        let (_, finding) = worst_row(&page).rsplit_once("<p>").unwrap();
        finding.to_owned()
    };
    assert!(cause("k", 1.0, &[]).contains("differ by about this much"));
    assert!(cause("k", 2.0, &[]).contains("0.50 times the modelled rate"));
    assert!(cause("k", 2.0, &[("GRBM_GUI_ACTIVE", 1.0)]).contains("the clock differed"));
    assert!(!cause("k", 2.0, &[("GRBM_GUI_ACTIVE", 2.0)]).contains("the clock differed"));
    let latency = "TCP_TCC_READ_REQ_LATENCY_sum";
    let slow_reads = cause("k", 2.0, &[(latency, 5.0)]);
    assert!(slow_reads.contains(&format!("{latency} is -80.0% off")));
    assert_eq!(
        cause("memory_bound_gemm", 2.0, &[(latency, 5.0)]),
        slow_reads
    );
    assert!(
        !cause("k", 2.0, &[(latency, 0.2)]).contains(latency),
        "faster reads cannot explain a slower kernel"
    );
    let stalled = cause("k", 0.5, &[("SQ_WAIT_ANY", 0.0)]);
    assert!(
        stalled.contains("0% of their time blocked by memory"),
        "{stalled}"
    );
}

#[test]
fn one_odd_run_among_repeats_is_called_an_outlier() {
    let usual = number(&prediction()["predicted_ns"]) as u64;
    let page = report_of(&profile(&[1, 1, 9, 1].map(|by| ("k", by * usual))));
    let worst = worst_row(&page);
    assert!(worst.contains("dispatch\u{a0}2"), "{worst}");
    assert!(worst.contains("This run is an outlier: the median of its 3 repeats"));
}

#[test]
fn a_description_that_moves_too_few_bytes_is_blamed() {
    let folder = Scratch::new();
    let trace = "Index,KernelName,grd,wgr,FETCH_SIZE,DurationNs\n0,k,16777216,256,524288,800000\n";
    folder.file("trace.csv", trace);
    let case = "format = 1\ndevice = 'mi210'\nrecording = 'trace.csv'\n\
                [[describe]]\nkernel = 'copy'\nparams = { n = 16777216 }";
    let page = report(&[&folder.file("case.toml", case)]);
    let worst = worst_row(&page);
    assert!(worst.contains("FETCH_SIZE is -75.0% off"), "{worst}");
}

#[test]
fn every_counter_of_a_channel_is_shown_whether_predicted_or_not() {
    let names = ["TCC_HIT", "TCC_NEW_STALL", "TCC_ATOMIC"];
    let cells = (0..32).flat_map(|channel| {
        let values = [10.0, f64::from(channel), 0.0];
        (names.into_iter().zip(values))
            .map(move |(name, value)| (format!("{name}[{channel}]"), value))
    });
    let cells = Vec::from_iter(cells);
    let columns = Vec::from_iter(cells.iter().map(|(name, value)| (&**name, vec![*value])));
    let page = report_of(&with_counters(&profile(&[("k", 20_000)]), &columns));
    let numbers = Vec::from_iter((0..32).map(|channel| channel.to_string())).join(",");
    assert_eq!(
        data_of(&page, "channel-by-channel"),
        [
            format!("counter,{numbers}"),
            format!("TCC_ATOMIC{}", ",0".repeat(32)),
            format!("TCC_HIT{}", ",10".repeat(32)),
            format!("TCC_NEW_STALL,{numbers}"),
        ]
    );
    assert!(page.contains("TCC_NEW_STALL: 31, 2.00×") && page.contains("Always 0: TCC_ATOMIC."));
}

#[test]
fn the_first_figure_saves_the_times_and_intervals_that_the_json_has() {
    let case = "vcopy-mi100-counters";
    let (page, output) = (report(&[case]), json(&["validate", case]));
    let lines = data_of(&page, "predicted-against-measured-time");
    for field in ["measured_ns", "predicted_ns", "low_ns", "high_ns"] {
        let at = lines[0].split(',').position(|name| name == field).unwrap();
        let saved = lines[1..]
            .iter()
            .map(|line| line.split(',').nth(at).unwrap());
        let times = column(&output, field).into_iter();
        let times = times.map(|time| number(&time).round().to_string());
        assert_eq!(Vec::from_iter(saved), Vec::from_iter(times), "{field}");
    }
}

#[test]
fn a_row_of_a_launch_file_is_named_after_the_file() {
    let folder = Scratch::new();
    let launches = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/released/launches/transposes.toml"
    );
    let table = format!("device,kernel,n,time_ns\nmi210,{launches},256,90000\n");
    let page = report(&[&folder.file("times.csv", table)]);
    assert!(worst_row(&page).contains(">transposes n=256<"));
}

#[test]
fn it_does_not_grow_with_the_trace_and_keeps_the_worst_row() {
    let one = profile(&[("NAME", 20_000)]);
    let (header, row) = one.split_once('\n').unwrap();
    let size = |rows: usize| {
        let named = |index| row.replacen("0,\"NAME", &format!("{index},\"k{index}"), 1);
        let mut rows = Vec::from_iter((0..rows).map(named));
        rows[7] = rows[7].replace(",20000\n", ",100\n");
        let page = report_of(&format!("{header}\n{}", rows.concat()));
        let times = data_of(&page, "predicted-against-measured-time");
        assert!(times.iter().any(|line| line.contains(",k7,")));
        page.len()
    };
    let (short, long) = (size(2_000), size(12_000));
    assert!(long < short + short / 10, "{short} bytes, then {long}");
}
