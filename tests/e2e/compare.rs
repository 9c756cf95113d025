//! `wavecast compare`.

use crate::support::{Scratch, column, number, profile, run, text, wavecast, words};
use proptest::prelude::*;
use serde_json::{Value, json};

fn totals(output: &Value) -> [f64; 2] {
    ["baseline_ns", "compared_ns"].map(|side| number(&output["summary"][side]))
}

/// What fails a limit of 5%, or nothing.
fn failures(command: &str) -> String {
    let gate = format!("{command} --max-slowdown 5");
    let run = wavecast(&words(&gate)).output().unwrap();
    let told = String::from_utf8(run.stderr).unwrap();
    let errors = told.lines().filter(|line| line.starts_with("error"));
    let errors = Vec::from_iter(errors).join("\n");
    assert_eq!(run.status.code(), Some(i32::from(!errors.is_empty())));
    errors
}

/// A trace with a launch for each name, grid and duration.
fn trace(launches: &[(&str, u32, u32)]) -> String {
    let rows = launches.iter().enumerate();
    let rows = rows.map(|(at, (name, grid, time))| format!("{at},{name},{grid},256,{time}\n"));
    "Index,KernelName,grd,wgr,DurationNs\n".to_owned() + &rows.collect::<String>()
}

fn of_traces(folder: &Scratch, sides: [&[(&str, u32, u32)]; 2]) -> String {
    let [a, b] = [0, 1].map(|side| folder.file(&format!("{side}.csv"), trace(sides[side])));
    format!("compare {a} {b} --device mi210")
}

#[test]
fn a_slower_kernel_is_explained_and_fails_the_limit() {
    let command = "compare copy copy --device mi210 --param n=4194304 --after stride=4";
    let row = run(command)["rows"][0].take();
    let before = run("predict copy --device mi210 --param n=4194304")["rows"][0].take();
    assert_eq!(row["baseline_ns"], before["predicted_ns"]);
    assert_eq!(
        number(&row["speedup"]),
        number(&row["baseline_ns"]) / number(&row["predicted_ns"])
    );
    assert_eq!(
        (&row["why"]["cause"], &row["compared"]),
        (&json!("partial_lines"), &json!("predicted"))
    );
    assert!(text(&words(command)).contains("FETCH_SIZE"));
    for (limit, status) in [(5, 1), (5000, 0)] {
        wavecast(&words(&format!("{command} --max-slowdown {limit}")))
            .assert()
            .code(status);
    }
    wavecast(&words(&format!(
        "{} --max-slowdown 0",
        command.replace("after", "before")
    )))
    .assert()
    .code(0);
}

#[test]
fn profiles_are_paired_by_name_at_their_recorded_times() {
    let folder = Scratch::new();
    let a = folder.file(
        "a.csv",
        profile(&[("gone", 9000), ("same", 20_000), ("slow<4>", 30_000)]),
    );
    let b = folder.file(
        "b.csv",
        profile(&[("slow<8>", 33_000), ("same", 20_000), ("new", 9000)]),
    );
    let command = format!("compare {a} {b} --device mi210");
    let output = run(&command);
    assert_eq!(column(&output, "kernel"), ["same", "slow<8>"]);
    assert_eq!(column(&output, "compared_ns"), [20_000.0, 33_000.0]);
    assert_eq!(
        (
            &output["summary"]["only_before"],
            &output["summary"]["only_after"]
        ),
        (&json!(["gone"]), &json!(["new"]))
    );
    let failure = wavecast(&words(&format!("{command} --max-slowdown 9")))
        .assert()
        .code(1);
    failure.stderr(predicates::str::contains(
        "`slow<4> → slow<8>` is 10.0% slower",
    ));
    let c = folder.file("c.csv", profile(&[("other", 9000)]));
    let renamed = run(&format!("compare {a} {c} --device mi210"));
    assert_eq!(totals(&renamed), [59_000.0, 9000.0]);
    assert!(
        renamed["warnings"]
            .to_string()
            .contains("no kernel in common")
    );
}

#[test]
fn builds_are_paired_in_all_their_kernels_and_a_lost_launch_fails() {
    let launch = "--device mi210 --grid 1024,1024 --workgroup 32,32 --arg 2=1024";
    let (folder, old) = (Scratch::new(), "examples/hip/transpose.s");
    let assembly = std::fs::read_to_string(old).unwrap();
    let new = folder.file(
        "new.s",
        assembly.replace(
            "group_segment_fixed_size: 4224",
            "group_segment_fixed_size: 99000",
        ),
    );
    let command = format!("compare {old} {new} {launch}");
    assert_eq!(
        column(&run(&command), "speedup"),
        [json!(1.0), json!(1.0), json!(null)]
    );
    wavecast(&words(&format!("{command} --max-slowdown 50")))
        .assert()
        .code(1);
    let mixed = run(&format!(
        "compare {} {old} {launch} --kernel naive --before n=1024",
        described(&folder)
    ));
    let alone = [
        "transpose --device mi210 --param n=1024".to_owned(),
        format!("{old} {launch} --kernel naive"),
    ];
    let time = |input| number(&run(&format!("predict {input}"))["rows"][0]["predicted_ns"]);
    let [before, after] = alone.map(time);
    assert!((number(&mixed["rows"][0]["speedup"]) - before / after).abs() < 1e-6);
}

/// The shipped transpose, under the compiled one's name.
fn described(folder: &Scratch) -> String {
    folder.file(
        "naive.toml",
        text(&["kernels", "transpose"])
            .replace("name = \"transpose\"", "name = \"transpose_naive\""),
    )
}

#[test]
fn a_launch_that_one_file_lists_more_often_is_still_checked() {
    let folder = Scratch::new();
    let file = |name: &str, pitches: &[u32]| {
        let source = std::fs::canonicalize("examples/hip/transpose.s").unwrap();
        let launch = |pitch| {
            format!(
                "[[launch]]\nkernel = 'naive'\ngrid = [2048, 2048]\nworkgroup = [32, 32]\nargs = {{ 2 = {pitch} }}\n"
            )
        };
        let launches: String = pitches.iter().map(launch).collect();
        folder.file(
            name,
            format!("format = 1\ndevice = 'mi210'\nsource = {source:?}\n{launches}"),
        )
    };
    let command = format!(
        "compare {} {}",
        file("a.toml", &[0, 0]),
        file("b.toml", &[0, 0, 4000])
    );
    let row = run(&command)["rows"][0].take();
    assert_eq!(
        (&row["baseline_launches"], &row["launches"]),
        (&json!(2), &json!(3))
    );
    wavecast(&words(&format!("{command} --max-slowdown 5")))
        .assert()
        .code(1);
}

#[test]
fn a_few_slow_launches_count_in_full() {
    let command = "compare tests/fixtures/compare/before.csv tests/fixtures/compare/after.csv \
                   --device mi210";
    assert_eq!(totals(&run(command)), [4_060_000.0, 20_060_000.0]);
    assert!(failures(command).contains("`solve` is 394.1% slower"));
}

#[test]
fn new_work_counts_in_the_whole_run() {
    let folder = Scratch::new();
    let old = ("old", 1024, 100_000);
    let with = |time| of_traces(&folder, [&[old], &[old, ("new", 1024, time)]]);
    assert_eq!(failures(&with(4000)), "");
    assert!(failures(&with(6000)).contains("the whole run is 6.0% slower"));
    assert!(text(&words(&with(6000))).contains("0 → 1"));
    assert_eq!(
        run(&with(6000))["summary"]["unpaired"],
        json!([{"kernel": "new", "side": "after", "launches": 1, "time_ns": 6000.0}])
    );
}

#[test]
fn a_launch_that_lost_its_time_hides_no_other() {
    let folder = Scratch::new();
    let file = |name, time| {
        let launches = profile(&[("k", time), ("k", time), ("k", 0)]);
        let (timed, lost) = launches.trim_end().rsplit_once('\n').unwrap();
        folder.file(
            name,
            format!("{timed}\n{}\n", lost.replace("1048576", "1048320")),
        )
    };
    let (a, b) = (file("a.csv", 20_000), file("b.csv", 100_000));
    let command = format!("compare {a} {b} --device mi210");
    let [before, after] = totals(&run(&command));
    assert!((after - before - 160_000.0).abs() < 1e-6);
    assert!(failures(&command).contains("`k` is"));
    assert_eq!(failures(&command.replace(&b, &a)), "");
}

#[test]
fn a_file_that_cannot_be_read_fails_the_gate() {
    let [a, b] = [Scratch::new(), Scratch::new()];
    let rank = trace(&[("k", 1024, 9000)]);
    for (folder, second) in [(&a, &*rank), (&b, "")] {
        folder.file("rank0.csv", &rank);
        folder.file("rank1.csv", second);
    }
    let [a, b] = [&a, &b].map(|folder| folder.path(""));
    assert!(failures(&format!("compare {a} {b} --device mi210")).contains("could not be read"));
    assert_eq!(failures(&format!("compare {b} {b} --device mi210")), "");
}

#[test]
fn a_tables_repeated_row_counts_at_its_median() {
    let folder = Scratch::new();
    let table = |name, times: [u32; 3]| {
        let rows = times.map(|time| format!("mi210,copy,4096,{time}\n"));
        folder.file(
            name,
            "device,kernel,n,time_ns\n".to_owned() + &rows.concat(),
        )
    };
    let (a, b) = (
        table("a.csv", [10_000, 900_000, 10_000]),
        table("b.csv", [30_000; 3]),
    );
    assert!(failures(&format!("compare {a} {b}")).contains("200.0% slower"));
}

#[test]
fn a_parameter_of_one_side_is_given_once() {
    let command = "compare copy copy --device mi210 --after n=64 --after n=128";
    assert!(crate::support::refusal(&words(command)).contains("--after n: it is given twice"));
}

#[test]
fn a_faster_kernel_does_not_excuse_a_slower_one() {
    let folder = Scratch::new();
    let before = [("long", 1024, 900_000), ("short", 1024, 10_000)];
    let after = [("long", 1024, 400_000), ("short", 1024, 11_000)];
    let told = failures(&of_traces(&folder, [&before, &after]));
    assert!(told.contains("`short` is 10.0% slower") && !told.contains("whole run"));
}

proptest! {
    #![proptest_config(crate::support::seeded(16))]

    #[test]
    fn only_each_kernels_total_decides(
        (launches, shuffled) in prop::collection::vec(
            (prop::sample::select(&["a", "b", "c"][..]), 1..9u32, 1000..500_000u32),
            1..12,
        )
        .prop_flat_map(|launches| (Just(launches.clone()), Just(launches).prop_shuffle()))
    ) {
        let whole = launches.iter().map(|&(name, size, time)| (name, 512 * size, 2 * time));
        let halves = shuffled.iter().flat_map(|&(name, size, time)| [(name, 256 * size, time); 2]);
        let folder = Scratch::new();
        let command = of_traces(&folder, [&Vec::from_iter(whole), &Vec::from_iter(halves)]);
        let output = run(&format!("{command} --max-slowdown 0"));
        let sum: f64 = launches.iter().map(|launch| f64::from(2 * launch.2)).sum();
        prop_assert_eq!(totals(&output), [sum; 2]);
        prop_assert_eq!(column(&output, "baseline_ns"), column(&output, "compared_ns"));
    }
}

#[test]
#[ignore = "needs clang-19"]
fn launch_files_are_judged_by_their_totals() {
    let command = |a: &str, b: &str| {
        let folder = "tests/fixtures/compare";
        format!("compare {folder}/{a}.toml {folder}/{b}.toml --compiler clang-19")
    };
    assert!(failures(&command("whole", "split")).starts_with("error: `chain` is "));
    let [before, after] = totals(&run(&command("short-long", "long-short")));
    assert_eq!(before, after);
    let often = command("once", "often");
    let [once, hundred] = totals(&run(&often));
    assert!((hundred / once - 100.0).abs() < 1e-9);
    assert!(text(&words(&often)).contains("1 → 100"));
    assert!(failures(&often).contains("9900.0% slower"));
}
