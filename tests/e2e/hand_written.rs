//! Kernels as people and generators write them, and as libraries pack them.

use crate::support::*;
use serde_json::Value;
use std::process::Command;

const LAUNCH: &str = "--grid 65536 --workgroup 256";
const SCALE: &str = "-x hip --offload-arch=gfx90a --offload-device-only -nogpulib -nogpuinc -O3";

fn predicted(file: &str, device: &str) -> Value {
    run(&format!("predict {file} --device {device} {LAUNCH}"))["rows"][0].take()
}

#[track_caller]
fn assert_same_kernel(row: &Value, wanted: &Value) {
    for field in [
        "/counters/SQ_INSTS_VALU",
        "/counters/SQ_INSTS_VMEM",
        "/occupancy",
    ] {
        assert_eq!(row.pointer(field), wanted.pointer(field), "{field}");
    }
    assert!((number(&row["predicted_ns"]) / number(&wanted["predicted_ns"]) - 1.0).abs() < 0.05);
}

#[track_caller]
fn assert_as_plain(file: &str) {
    let plain = predicted(&fixture("plain.s"), "mi300x");
    assert_same_kernel(&predicted(file, "mi300x"), &plain);
}

fn clang(folder: &Scratch, flags: &str, output: &str) -> String {
    let mut command = Command::new("clang-19");
    let built = command
        .args(words(flags))
        .args(["-o", &folder.path(output)]);
    assert!(built.status().unwrap().success(), "{flags}");
    folder.path(output)
}

fn code_object(folder: &Scratch, sources: &str) -> String {
    let flags = format!("-target amdgcn-amd-amdhsa -mcpu=gfx942 {sources}");
    clang(folder, &flags, "kernel.co")
}

const RESIDENCIES: [(&str, u64); 3] = [
    ("no-agpr-count.s", 1),
    ("descriptor-registers.s", 1),
    ("rounded-sgprs.s", 7),
];

#[test]
fn the_layout_of_assembly_changes_nothing() {
    for name in [
        "no-target.s",
        "label-at-entry.s",
        "two-labels.s",
        "vskip.s",
        "metadata-first.s",
    ] {
        assert_as_plain(&fixture(name));
    }
    let (folder, plain) = (Scratch::new(), text_of("plain.s"));
    let without = |words: &[&str]| {
        let kept = plain
            .lines()
            .filter(|line| !words.iter().any(|word| line.contains(word)));
        Vec::from_iter(kept).join("\n")
    };
    assert_as_plain(&folder.file("any.s", without(&["gfx942"])));
    assert_as_plain(&folder.file("least.s", without(&["_count", "fixed_size", ".symbol"])));
    assert_as_plain(&folder.file("bytes.s", [b"; \x9a\xff\n", plain.as_bytes()].concat()));
}

#[test]
fn the_descriptor_decides_the_occupancy() {
    for (name, workgroups) in RESIDENCIES {
        let row = predicted(&fixture(name), "mi300x");
        assert_eq!(row["occupancy"]["workgroups_per_cu"], workgroups, "{name}");
    }
}

#[test]
fn vskip_skips_vector_instructions_while_its_bit_is_set() {
    let skipping = text_of("plain.s")
        .replace("  v_add_f32", "  s_setvskip 4, 2\n  v_add_f32")
        .replace(
            "  s_endpgm",
            "  s_setvskip 4, 1\n  v_mov_b32 v1, 0\n  s_endpgm",
        );
    let counters = &predicted(&Scratch::new().file("k.s", skipping), "mi300x")["counters"];
    assert_eq!(counters["SQ_INSTS_VALU"], 3 * 1024);
    assert_eq!(counters["SQ_INSTS_VMEM"], 1024);
}

#[test]
fn coherent_loads_pass_the_l1_by_in_both_engines() {
    let folder = Scratch::new();
    let cases = [
        ("reread-glc.s", "mi210", " glc\n", 1024.0 * 256.0 * 16.0),
        ("reread-sc1.s", "mi300x", " sc1\n", 1024.0 * 256.0 * 8.0),
    ];
    for (name, device, bit, requests) in cases {
        for engine in ["analytic", "sim"] {
            let share = |file: &str| {
                let row = predicted(&format!("{file} --engine {engine}"), device);
                number(&row["counters"]["TCP_TCC_READ_REQ_sum"]) / requests
            };
            assert!(
                (share(&fixture(name)) - 1.0).abs() < 0.01,
                "{name} {engine}"
            );
            let plain = folder.file("plain.s", text_of(name).replace(bit, "\n"));
            assert!(share(&plain) < 0.01, "{name} {engine}");
        }
    }
}

#[test]
fn matrix_instructions_take_the_vendors_clocks() {
    for (name, device) in [("matrix-gfx90a.s", "mi210"), ("matrix-gfx942.s", "mi300x")] {
        let text = text_of(name);
        let stated = text.lines().filter(|line| line.contains("v_mfma"));
        let stated = stated.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap());
        let listing = run(&format!(
            "predict {} --device {device} {LAUNCH} --listing",
            fixture(name)
        ));
        let listed = column(&listing, "cycles")
            .into_iter()
            .filter_map(|cycles| cycles.as_f64());
        assert_eq!(Vec::from_iter(listed), Vec::from_iter(stated));
    }
}

#[test]
fn a_kernel_that_cannot_be_executed_still_has_its_occupancy_and_mix() {
    let (folder, odd) = (
        Scratch::new(),
        text_of("plain.s").replace("v_add_f32", "v_frob_f32"),
    );
    let file = folder.file("odd.s", odd);
    let row = &json(&["inspect", &file])["rows"][0];
    assert_eq!(row["occupancy"]["waves_per_cu"], 32);
    let mix = ["valu", "memory", "unknown"].map(|kind| number(&row["instructions"][kind]));
    assert_eq!(mix, [2.0, 2.0, 1.0]);
    let message = refusal(&words(&format!("predict {file} --device mi300x {LAUNCH}")));
    assert!(
        message.contains("odd.s:14: unknown instruction") && message.contains("32 waves per CU")
    );
}

#[test]
fn without_an_assembler_macros_ask_for_one() {
    for name in ["macros.s", "raw-words.s"] {
        let mut command = wavecast(&["inspect", &fixture(name)]);
        let run = command
            .env("PATH", "")
            .env("ROCM_PATH", "/none")
            .assert()
            .code(2);
        let message = String::from_utf8_lossy(&run.get_output().stderr);
        assert!(
            message.contains("assemble") && !message.contains("truncated"),
            "{message}"
        );
    }
}

#[test]
fn a_compressed_bundle_has_a_limit() {
    let header = |size: u64| {
        [
            &b"CCOB\x03\0\x01\0"[..],
            &[0; 8],
            &size.to_le_bytes(),
            &[0; 8],
        ]
        .concat()
    };
    let refused = |size| {
        let bundle = [header(size), b"\x28\xb5\x2f\xfd".to_vec()].concat();
        refusal(&["inspect", &Scratch::new().file("k.co", bundle)])
    };
    assert!(refused(1 << 40).contains("limit of 2 GiB"));
    assert!(refused(4096).contains("compressed bundle is truncated"));
}

#[test]
#[ignore = "needs clang-19, lld-19 and llvm-19"]
fn code_objects_and_assembled_files_are_as_their_assembly() {
    let folder = Scratch::new();
    for name in [
        "no-target.s",
        "label-at-entry.s",
        "two-labels.s",
        "macros.s",
        "raw-words.s",
    ] {
        assert_as_plain(&fixture(name));
        assert_as_plain(&code_object(&folder, &fixture(name)));
    }
    for (name, workgroups) in RESIDENCIES {
        let row = predicted(&code_object(&folder, &fixture(name)), "mi300x");
        assert_eq!(row["occupancy"]["workgroups_per_cu"], workgroups, "{name}");
    }
    let broken = folder.file("k.s", text_of("macros.s").replace("DOUBLE value", "DOUBLE"));
    assert!(refusal(&["inspect", &broken]).contains("k.s:47: cannot assemble it"));
}

#[test]
#[ignore = "needs clang-19, lld-19 and llvm-19"]
fn a_large_library_of_kernels_with_the_same_labels_gives_each_its_own() {
    let (folder, first) = (Scratch::new(), text_of("two-labels.s"));
    let second = (first.replace("twice", "thrice")).replace("leave:", "leave:\n v_mov_b32 v1, 0");
    for padding in ["", ".data\n.fill 5000000, 1, 1\n"] {
        let sources = [
            folder.file("a.s", first.clone() + padding),
            folder.file("b.s", &second),
        ];
        let library = code_object(&folder, &sources.join(" "));
        assert_as_plain(&format!("{library} --kernel twice"));
        let row = predicted(&format!("{library} --kernel thrice"), "mi300x");
        assert_eq!(row["counters"]["SQ_INSTS_VALU"], 4 * 1024);
    }
}

#[test]
#[ignore = "needs clang-19, lld-19 and llvm-19"]
fn a_generators_kernel_runs_as_written() {
    let (folder, source) = (Scratch::new(), fixture("generated.s"));
    let object = code_object(&folder, &format!("-mcpu=gfx942:xnack- {source}"));
    for file in [&source, &object] {
        let row = predicted(&format!("{file} --arg 1=256 --arg 2=256"), "mi300x");
        let per_wave = |name| number(&row["counters"][name]) / 1024.0;
        let names = [
            "SQ_INSTS_MFMA",
            "SQ_INSTS_VMEM_RD",
            "SQ_INSTS_VMEM_WR",
            "SQ_INSTS_VALU",
        ];
        assert_eq!(names.map(per_wave), [48.0, 16.0, 1.0, 53.0]);
        assert_eq!(row["occupancy"]["workgroups_per_cu"], 4);
    }
    let missing = refusal(&words(&format!(
        "predict {source} --device mi300x {LAUNCH}"
    )));
    assert!(missing.contains("generated.s:76:"), "{missing}");
}

#[test]
#[ignore = "needs clang-19, lld-19 and llvm-19"]
fn debug_builds_and_compressed_bundles_open_and_bitcode_says_what_to_do() {
    let folder = Scratch::new();
    let built = |flags, name| {
        clang(
            &folder,
            &format!("{SCALE} {flags} {}", fixture("scale.hip")),
            name,
        )
    };
    let plain = predicted(&built("-S", "plain.s"), "mi210");
    let packed = built("-c --offload-compress --gpu-bundle-output", "packed");
    let within = [
        b"\x7fELF CCOB".to_vec(),
        std::fs::read(&packed).unwrap(),
        vec![7; 99],
    ];
    for file in [
        built("-g -S", "debug.s"),
        packed,
        folder.file("library", within.concat()),
    ] {
        assert_same_kernel(&predicted(&file, "mi210"), &plain);
    }
    for flags in ["-c -emit-llvm", "-S -emit-llvm"] {
        let message = refusal(&["predict", &built(flags, "ir"), "--device", "mi210"]);
        assert!(message.contains("LLVM IR or bitcode") && message.contains("-S"));
    }
}

#[test]
#[ignore = "needs clang-19"]
fn assembly_means_what_the_assembler_makes_of_it() {
    let (folder, load) = (Scratch::new(), "  global_load_dword v1, v0, s[0:1]\n");
    let changes = [
        load.replace('\n', " offset:0 + 64\n"),
        load.replace('\n', " offset:0200\n"),
        format!("  s_branch 2\n  v_mov_b32 v2, 0x12345\n{load}"),
        format!("  .fill 16, 4, 0x7e040280\n{load}"),
        format!("  .4byte 0x7e040280\n{load}"),
    ];
    for change in changes {
        let source = folder.file("k.s", text_of("plain.s").replace(load, &change));
        let [text, object] = [source.clone(), code_object(&folder, &source)]
            .map(|file| predicted(&file, "mi300x")["counters"].take());
        assert_eq!(text, object, "{change}");
    }
}

#[test]
fn arguments_that_the_metadata_leaves_out_are_asked_for() {
    let text = text_of("plain.s")
        .replace(
            "twice:\n",
            "twice:\n  s_load_dword s3, s[0:1], 8\n  v_add_u32 v0, s3, v0\n",
        )
        .replace("kernarg_segment_size: 8", "kernarg_segment_size: 12");
    let folder = Scratch::new();
    let command = format!(
        "predict {} --device mi300x {LAUNCH}",
        folder.file("k.s", text)
    );
    assert!(refusal(&words(&command)).contains("--arg 1=VALUE"));
    let reads = |value| {
        number(
            &run(&format!("{command} --arg 1={value}"))["rows"][0]["counters"]["TCP_TCC_READ_REQ_sum"],
        )
    };
    assert!(reads(1) > reads(0));
}
