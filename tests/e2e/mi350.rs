//! The MI350X and MI355X: their compiler, their matrix shapes and their profiles.

use crate::support::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::Value;
use std::process::Command;
use wavecast::Resources;
use wavecast::device::Device;
use wavecast::hardware::Occupancy;

const BUSY: &str = "SQ_VALU_MFMA_BUSY_CYCLES";
const F16: &str = "SQ_INSTS_VALU_MFMA_MOPS_F16";
const F6F4: &str = "SQ_INSTS_VALU_MFMA_MOPS_F6F4";

fn compile(source: &str, flag: &str, output: &str) {
    let flags = "-x hip --offload-arch=gfx950 --offload-device-only -nogpulib -nogpuinc -O1 -w";
    let mut command = Command::new("clang-22");
    command
        .args(words(flags))
        .args([flag, source, "-o", output]);
    assert!(command.status().unwrap().success());
}

fn counter(output: &Value, name: &str) -> f64 {
    number(&output["rows"][0]["counters"][name])
}

#[test]
#[ignore = "needs clang-22"]
fn occupancy_is_what_the_compiler_prints() {
    let mut random = StdRng::seed_from_u64(950);
    let sizes = [(); 400].map(|()| random.random_range(1..=1024_u32));
    let kernel = |(index, size): (usize, &u32)| {
        let registers = 512 / size.div_ceil(256) / random.random_range(1..=6) / 8 * 8;
        let vgprs = random.random_range(1..=registers.min(256));
        let agprs = (registers - vgprs.next_multiple_of(4)).min(256) * random.random_range(0..=1);
        let lds = 163_840 / random.random_range(1..=40) - random.random_range(0..600);
        let held = [
            ("v", vgprs),
            ("a", agprs),
            ("s", random.random_range(1..=102)),
        ];
        let lasts = held.iter().filter(|own| own.1 > 0);
        let lasts = Vec::from_iter(lasts.map(|(file, count)| format!("\"{file}{}\"", count - 1)));
        format!(
            "__attribute__((global, amdgpu_flat_work_group_size(1, {size}))) void k{index}() {{\
             __attribute__((shared)) char lds[{lds}]; asm volatile(\"\" :: \"v\"({}) : {}); }}\n",
            if index % 8 == 0 {
                "0"
            } else {
                "int(long(lds))"
            },
            lasts.join(", ")
        )
    };
    let folder = Scratch::new();
    let source = folder.file(
        "all.hip",
        String::from_iter(sizes.iter().enumerate().map(kernel)),
    );
    compile(&source, "-S", &folder.path("all.s"));
    let assembly = std::fs::read_to_string(folder.path("all.s")).unwrap();
    let reports = Vec::from_iter(assembly.split("; Kernel info:").skip(1));
    assert_eq!(reports.len(), sizes.len());
    let device = Device::shipped("mi350x").unwrap();
    for (size, report) in sizes.into_iter().zip(reports) {
        let printed = |key: &str| -> u32 {
            let (_, rest) = report.split_once(&format!("; {key}: ")).unwrap();
            rest.split_whitespace().next().unwrap().parse().unwrap()
        };
        let mut held = Resources::default();
        (held.vgprs, held.agprs) = (printed("NumVgprs"), printed("NumAgprs"));
        (held.sgprs, held.lds_bytes) = (printed("TotalNumSgprs"), printed("LDSByteSize"));
        let own = Occupancy::of(&device, size, held).compiler_waves_per_simd;
        assert_eq!(own, Some(printed("Occupancy")), "{size} {held:?}");
    }
}

#[test]
fn the_lds_is_granted_in_blocks_of_1280_bytes() {
    let resident = |bytes: u32| {
        let mut output = run(&format!(
            "occupancy --device mi355x --workgroup 256 --lds {bytes}"
        ));
        output["rows"][0]["occupancy"]["workgroups_per_cu"].take()
    };
    assert_eq!(
        [32_000, 32_001, 163_840, 163_841].map(resident),
        [5, 4, 1, 0]
    );
}

#[test]
#[ignore = "needs clang-22, lld-22 and llvm-22"]
fn source_assembly_and_code_object_are_predicted_alike() {
    let (folder, source) = (Scratch::new(), fixture("tiles-gfx950.hip"));
    let [assembly, object] = ["tiles.s", "tiles.co"].map(|name| folder.path(name));
    compile(&source, "-S", &assembly);
    compile(&source, "-c", &object);
    for file in [&source, &assembly, &object] {
        let output = run(&format!(
            "predict {file} --device mi350x --grid 65536 --workgroup 256"
        ));
        let steps = 1024.0 * 8.0;
        let each = [BUSY, F16, F6F4, "SQ_INSTS_LDS"].map(|name| counter(&output, name) / steps);
        assert_eq!(each, [64.0, 64.0, 256.0, 1.0], "{file}");
        assert_eq!(counter(&output, "FETCH_SIZE"), steps, "{file}");
        assert_eq!(output["rows"][0]["occupancy"]["workgroups_per_cu"], 1);
    }
}

#[test]
#[ignore = "needs clang-19, clang-22, lld-22 and llvm-19"]
fn older_tools_are_told_which_llvm_has_the_target() {
    let (folder, source) = (Scratch::new(), fixture("tiles-gfx950.hip"));
    compile(&source, "-c", &folder.path("tiles.co"));
    for tool in ["clang-19", "llvm-objdump-19"] {
        folder.script(tool, &format!("exec /usr/bin/{tool} \"$@\""));
    }
    for (file, cause) in [
        (source, "gfx950, which needs clang 20 or later"),
        (folder.path("tiles.co"), "install LLVM 20 or later"),
    ] {
        let command = format!("predict {file} --device mi350x --grid 256 --workgroup 256");
        let mut command = wavecast(&words(&command));
        command
            .env("PATH", folder.path(""))
            .env("ROCM_PATH", "none");
        command
            .assert()
            .code(2)
            .stderr(predicates::str::contains(cause));
    }
}

#[test]
fn a_newer_clang_serves_only_the_targets_that_clang_19_lacks() {
    let folder = Scratch::new();
    let source = folder.file("k.hip", "");
    let script = |name: &str, lacks: &str| {
        let cases =
            format!("*{lacks}*) echo 'error: target';; *-###*) ;; *) echo {name} ran; exit 1;;");
        folder.script(name, &format!("case \"$*\" in {cases} esac >&2"));
    };
    script("clang-19", "gfx950");
    script("clang-22", "gfx999");
    for (device, wanted) in [("mi300x", "clang-19 ran"), ("mi350x", "clang-22 ran")] {
        let command = format!("predict {source} --device {device} --grid 64 --workgroup 64");
        let mut command = wavecast(&words(&command));
        command
            .env("PATH", folder.path(""))
            .env("ROCM_PATH", "none");
        command
            .assert()
            .code(2)
            .stderr(predicates::str::contains(wanted));
    }
}

#[test]
fn only_the_deep_shapes_of_a_description_reach_the_doubled_rate() {
    let folder = Scratch::new();
    let command = |matrix: &str, device: &str| {
        let text = format!("format = 1\ngrid = 64\nworkgroup = 64\nbody = 'matrix {matrix}'");
        format!("predict {} --device {device}", folder.file("k.toml", text))
    };
    for (matrix, clocks) in [
        ("bf16(32, 32, 8)", [32.0, 32.0]),
        ("f16(32, 32, 16)", [64.0, 32.0]),
        ("i8(16, 16, 32)", [16.0, 16.0]),
        ("f8(16, 16, 128)", [64.0, 32.0]),
        ("f16(4, 4, 4, 16)", [8.0, 8.0]),
        ("f64(16, 16, 4)", [32.0, 64.0]),
    ] {
        let on = |device| counter(&run(&command(matrix, device)), BUSY);
        assert_eq!(["mi300x", "mi350x"].map(on), clocks, "{matrix}");
    }
    assert_eq!(
        counter(&run(&command("f4(16, 16, 128)", "mi350x")), BUSY),
        16.0
    );
    for (matrix, device, lacked) in [
        ("f6(32, 32, 64)", "mi300x", "no f6f4"),
        ("xf32(32, 32, 4)", "mi350x", "no xf32"),
    ] {
        let output = run(&command(matrix, device));
        assert!(
            output["rows"][0]["predicted_ns"].is_null()
                && output["warnings"].to_string().contains(lacked)
        );
    }
}

fn recorded(folder: &Scratch, card: &str, columns: &[(&str, f64)]) -> String {
    let columns = Vec::from_iter(columns.iter().map(|&(name, value)| (name, vec![value])));
    folder.file(
        "sysinfo.csv",
        format!("gpu_model,gpu_arch,cu_per_gpu\n{card}\n"),
    );
    folder.file(
        "pmc_perf.csv",
        with_counters(&profile(&[("k", 900_000)]), &columns),
    );
    folder.path("")
}

#[test]
fn a_profile_tells_its_shapes_by_their_clocks_and_keeps_them_on_another_card() {
    let folder = Scratch::new();
    let of = |card, busy| {
        recorded(
            &folder,
            card,
            &[("SQ_INSTS_MFMA", 1e5), (F16, 1e9), (BUSY, busy)],
        )
    };
    for busy in [5e8, 7e8, 1e9] {
        let output = run(&format!("predict {}", of("MI355X,gfx950,256", busy)));
        assert_eq!(output["rows"][0]["device"], "mi355x");
        assert_eq!([BUSY, F16].map(|name| counter(&output, name)), [busy, 1e9]);
    }
    for (card, busy) in [("MI300X,gfx942,304", 1e9), ("MI210,gfx90a,104", 2e9)] {
        let moved = run(&format!("what-if {} --to mi350x", of(card, busy)));
        assert_eq!(counter(&moved, BUSY), 1e9);
        assert!(moved.to_string().contains("keep their shapes"));
    }
}

#[test]
fn a_register_column_that_ignores_the_pool_is_doubled() {
    let folder = Scratch::new();
    let waves = |card, vgprs, agprs| {
        let path = recorded(
            &folder,
            card,
            &[("arch_vgpr", vgprs), ("accum_vgpr", agprs)],
        );
        run(&format!("predict {path}"))["rows"][0]["occupancy"]["waves_per_cu"].take()
    };
    assert_eq!(waves("MI350X,gfx950,256", 124.0, 0.0), 8);
    assert_eq!(waves("MI350X,gfx950,256", 124.0, 4.0), 16);
    assert_eq!(waves("MI300X,gfx942,304", 124.0, 0.0), 16);
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn a_recorded_copy_reads_as_much_as_it_writes() {
    let output = run(&format!(
        "predict {} --device mi350x",
        data("formats/rocprof-compute-mi350")
    ));
    let mib = |name| (counter(&output, name) / 1024.0).round();
    assert_eq!(["FETCH_SIZE", "WRITE_SIZE"].map(mib), [8.0, 8.0]);
}
