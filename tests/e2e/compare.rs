//! `wavecast compare`.

use crate::support::{Scratch, column, number, profile, refusal, run, text, wavecast, words};
use serde_json::json;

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
        (&json!("dram_bytes"), &json!("predicted"))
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
fn profiles_are_paired_by_name_at_their_recorded_medians() {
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
    assert!(refusal(&["compare", &a, &c, "--device", "mi210"]).contains("no kernel in common"));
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
    assert!((0.5..2.0).contains(&number(&mixed["rows"][0]["speedup"])));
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
    assert_eq!(column(&run(&command), "kernel").len(), 3);
    wavecast(&words(&format!("{command} --max-slowdown 5")))
        .assert()
        .code(1);
}
