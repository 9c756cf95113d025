//! Compiled kernels, through `predict`, `sweep` and `validate --with`.

use super::support::{Scratch, column, json, number, refusal};
use serde_json::Value;

const COPY: &str = "predict examples/hip/copy.s --device mi210 --grid 1048576 --workgroup 256";
const TILED: &str = "predict examples/hip/transpose.s --device mi210 --kernel tiled<0> --grid 4096,4096 --workgroup 32,32 --arg 2=4096";

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

fn rows(command: &str) -> Vec<Value> {
    json(&words(command))["rows"].as_array().unwrap().clone()
}

#[test]
fn the_compiled_copy_predicts_as_its_description_in_both_engines() {
    for engine in ["analytic", "sim"] {
        let compiled = &rows(&format!("{COPY} --arg 3=1048576 --engine {engine}"))[0];
        let described = &rows(&format!("predict copy --device mi210 --engine {engine}"))[0];
        assert_eq!(
            compiled["kernel"],
            "vecCopy(double*, double*, double*, int)"
        );
        assert_eq!(number(&compiled["counters"]["SQ_INSTS"]), 24.0 * 16384.0);
        assert_eq!(compiled["occupancy"], described["occupancy"]);
        let ratio = number(&compiled["predicted_ns"]) / number(&described["predicted_ns"]);
        assert!((ratio - 1.0).abs() < 0.03, "{engine}: {ratio}");
    }
}

#[test]
fn dynamic_lds_limits_the_occupancy() {
    let occupancy = &rows(&format!("{COPY} --arg 3=n --param n=1000 --lds 32768"))[0]["occupancy"];
    assert_eq!(
        (
            number(&occupancy["workgroups_per_cu"]),
            &occupancy["limiter"]
        ),
        (2.0, &"lds".into())
    );
}

#[test]
fn the_listing_shows_lines_and_conflicts() {
    let listing = rows(&format!("{TILED} --listing"));
    let find = |mnemonic| {
        listing
            .iter()
            .find(|row| row["instruction"].as_str().unwrap().starts_with(mnemonic))
            .unwrap()
    };
    assert_eq!(number(&find("global_load")["lines_touched"]), 4.0);
    assert_eq!(number(&find("ds_write")["conflict_cycles"]), 0.0);
    assert_eq!(number(&find("ds_read")["conflict_cycles"]), 62.0);
    assert!((number(&find("s_endpgm")["runs_per_wave"]) - 1.0).abs() < 1e-9);
}

#[test]
fn the_listing_counts_every_iteration_of_a_sampled_loop() {
    let listing = rows(
        "predict examples/hip/strides.s --device mi210 --kernel <8> --grid 64 --workgroup 64 \
         --arg 1=1 --arg 2=800008 --arg 3=0 --listing",
    );
    let loads = listing.iter().filter(|row| row["unit"] == "l1");
    assert_eq!(
        loads.map(|row| number(&row["runs_per_wave"])).sum::<f64>(),
        800_008.0
    );
}

#[test]
fn recorded_dispatches_pair_with_kernels_of_their_names() {
    let command = "validate mixbench-mi210-timestamps --with examples/hip/mixbench.s --kernel";
    let arguments = [&words(command)[..], &["<float, 256, 8u, 512u>"]].concat();
    let compiled = &json(&arguments)["rows"][0];
    let described = &json(&[&arguments[..2], &arguments[4..]].concat())["rows"][0];
    assert_eq!(compiled["measured_ns"], described["measured_ns"]);
    let counts = [compiled, described].map(|row| number(&row["counters"]["SQ_INSTS_VALU"]));
    assert!(
        counts[0] != counts[1] && (counts[0] / counts[1] - 1.0).abs() < 0.02,
        "{counts:?}"
    );
}

#[test]
fn a_sweep_varies_the_names_in_arguments_and_sizes() {
    let points = rows(
        "sweep examples/hip/strides.s --device mi210 --kernel strided_copy --grid n --workgroup 256 \
         --arg 2=1<<shift --param n=1048576 --vary shift=0,4",
    );
    assert_eq!(number(&points[1]["params"]["shift"]), 4.0);
    let requests = |point: &Value| number(&point["counters"]["TCP_TCC_READ_REQ_sum"]);
    assert_eq!(
        points.iter().map(requests).collect::<Vec<_>>(),
        [131_072.0, 1_048_576.0]
    );
}

#[test]
fn mistakes_are_refused() {
    let cases = [
        (COPY.to_owned(), "argument 3 (int), which is missing"),
        (format!("{COPY} --arg 3=n"), "--param n=VALUE"),
        (format!("{COPY} --arg 3=1 --param m=1"), "a parameter `m`"),
        (format!("{COPY} --arg n=1"), "POSITION=VALUE"),
        (
            COPY.replace("mi210", "mi100"),
            "compiled for gfx90a, but the device is gfx908",
        ),
        (
            COPY.replace(" --device mi210", ""),
            "--device: mi210, mi250, mi250x",
        ),
        (TILED.replace("<0>", ""), "ambiguous"),
        (
            "predict copy --device mi210 --grid 64".into(),
            "--grid is for a compiled kernel",
        ),
        (
            "predict copy --device mi210 --listing".into(),
            "a listing needs",
        ),
        (
            "validate mixbench-mi210-timestamps --with examples/hip/copy.s".into(),
            "no recorded dispatch",
        ),
    ];
    for (command, expected) in cases {
        let message = refusal(&words(&command));
        assert!(message.contains(expected), "{command}: {message}");
    }
}

#[test]
fn tritons_code_takes_its_workgroup_and_lds_from_the_file_beside_it() {
    let folder = Scratch::new();
    let assembly = std::fs::read_to_string("examples/hip/copy.s").unwrap();
    let code = folder.file("copy.amdgcn", assembly.replace(".language:", ".tongue:"));
    let launch = format!("predict {code} --device mi210 --grid 1048576 --arg 3=1048576");
    let refused = |flags: &str| refusal(&words(&format!("{launch} {flags}")));
    assert!(refused("--workgroup 64").contains("compiled the kernel for 1024"));
    folder.file(
        "copy.json",
        r#"{"name": "_Z7vecCopyPdS_S_i", "num_warps": 4, "warp_size": 64, "shared": 32768}"#,
    );
    let wanted = rows(&format!("{COPY} --arg 3=1048576 --lds 32768"));
    for flags in ["", " --workgroup 256 --lds 32768"] {
        let row = &rows(&format!("{launch}{flags}"))[0];
        assert_eq!(
            [&row["predicted_ns"], &row["occupancy"]],
            [&wanted[0]["predicted_ns"], &wanted[0]["occupancy"]]
        );
    }
    assert!(refused("--workgroup 128").contains("for 256, as"));
    assert!(refused("--lds 0").contains("for 32768, as"));
    folder.file("copy.json", r#"{"name": "other", "num_warps": 4}"#);
    assert!(refused("--lds 0").contains("describes the kernel `other`"));
}

#[test]
#[ignore = "needs clang-19"]
fn a_static_library_holds_the_kernels_of_its_members() {
    let folder = Scratch::new();
    let script = "cd \"$(dirname \"$0\")\"\n\
        clang-19 -x hip --offload-arch=gfx90a -nogpuinc -nogpulib -O3 -c \"$1/tests/fixtures/source/archived.hip\" -o twice.o\n\
        clang-19 -target amdgcn-amd-amdhsa -mcpu=gfx90a -c \"$1/examples/hip/copy.s\" -o a-code-object-with-a-long-name.o\n\
        ar rcs both.a twice.o a-code-*.o && ar rcsT thin.a twice.o && head -c -99 both.a > cut.a";
    let make = assert_cmd::Command::new("sh")
        .args([
            "-e",
            &folder.script("make", script),
            env!("CARGO_MANIFEST_DIR"),
        ])
        .assert();
    make.success();
    let kernels = column(&json(&["inspect", &folder.path("both.a")]), "kernel");
    assert_eq!(
        kernels,
        ["twice", "vecCopy(double*, double*, double*, int)"]
    );
    for (file, cause) in [
        ("thin.a", "is a thin archive"),
        ("cut.a", "truncated or damaged"),
    ] {
        assert!(
            refusal(&["inspect", &folder.path(file)]).contains(cause),
            "{file}"
        );
    }
}
