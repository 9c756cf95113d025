//! The probe in `validation/probe`, as far as it can be checked without a card.

use crate::support::{Scratch, column, json};
use assert_cmd::Command;
use serde_json::Value;

/// A kernel of the probe with its launch, and the description that its rows name.
const TWINS: [(&str, &str); 7] = [
    (
        "strided_read --grid 16384,4 --workgroup 256 --arg 1=4",
        "strided-read n=65536 stride=4",
    ),
    (
        "strided_copy --grid 65536 --workgroup 256 --arg 2=65536 --arg 3=3",
        "copy n=65536 stride=3",
    ),
    (
        "direct<float> --grid 256,256 --workgroup 32,8 --arg 2=256 --arg 3=260",
        "transpose n=256 pitch=260",
    ),
    (
        "tiled<double,1u> --grid 256,64 --workgroup 32,8 --arg 2=256 --arg 3=260",
        "transpose-padded n=256 pitch=260 element=8",
    ),
    (
        "tiled<float,0u> --grid 256,64 --workgroup 32,8 --arg 2=256 --arg 3=256",
        "transpose-padded n=256 pad=0",
    ),
    (
        "add_global --grid 65536 --workgroup 256 --arg 1=65536 --arg 2=16 --arg 3=32",
        "histogram n=65536 bins=16 spacing=32",
    ),
    (
        "add_lds --grid 65536 --workgroup 256 --lds 2048 --arg 1=65536 --arg 2=16 --arg 3=32",
        "histogram n=65536 bins=16 spacing=32 way=lds",
    ),
];

/// What a kernel's addresses decide, whatever instructions the compiler chose to compute them.
const COUNTERS: [&str; 6] = [
    "SQ_WAVES",
    "TA_FLAT_READ_WAVEFRONTS_sum",
    "TA_FLAT_ATOMIC_WAVEFRONTS_sum",
    "TCP_TCC_READ_REQ_sum",
    "TCC_ATOMIC_sum",
    "SQ_LDS_BANK_CONFLICT",
];

#[test]
#[ignore = "needs hipcc"]
fn the_probe_compiles_and_does_what_its_rows_say() {
    let scratch = Scratch::new();
    let probe = scratch.path("probe");
    Command::new("hipcc")
        .args(["-O3", "--offload-arch=gfx908", "--offload-arch=gfx90a"])
        .args(["validation/probe/stride_probe.hip", "-o", &probe])
        .assert()
        .success();

    let listed = Command::new(&probe).args(["mi210", "--list"]).unwrap();
    let table = String::from_utf8(listed.stdout).unwrap();
    // The last row of each kernel and way stands for the rest, which would take long to predict.
    let kind = |row: &str| {
        let cells: Vec<_> = row.split(',').collect();
        [cells[1], cells[cells.len() - 2]].join(" ")
    };
    let rows: indexmap::IndexMap<_, _> = table.lines().map(|row| (kind(row), row)).collect();
    let rows: Vec<_> = rows.into_values().collect();
    let predicted = json(&["predict", &scratch.file("rows.csv", rows.join("\n"))]);
    let times = column(&predicted, "predicted_ns");
    assert!(
        times.len() == 7 && times.iter().all(Value::is_f64),
        "{rows:?}"
    );

    for (compiled, described) in TWINS {
        let counters = |words: Vec<&str>| {
            let output = json(&[&["predict", "--device", "mi210"], &words[..]].concat());
            COUNTERS.map(|name| output["rows"][0]["counters"][name].as_f64().unwrap())
        };
        let launch = [&*probe, "--kernel"].into_iter().chain(compiled.split(' '));
        let described = described.replace(' ', " --param ");
        assert_eq!(
            counters(launch.collect()),
            counters(described.split(' ').collect()),
            "{described}"
        );
    }
}
