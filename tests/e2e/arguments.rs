//! A kernel's arguments: their types, their fields, and the arrays behind them.

use crate::support::{Scratch, column, json, npy, number, refusal, run, text, words};
use serde_json::Value;

const SOURCE: &str = "predict tests/fixtures/arguments/arguments.hip -I tests/fixtures/source --compiler clang-19 \
                      --device mi210 --grid 16384 --workgroup 256 --kernel";
const SPMV: &str =
    "predict examples/hip/spmv.s --kernel spmv --device mi210 --grid 4096 --workgroup 64";

fn time(command: &str) -> f64 {
    number(&run(command)["rows"][0]["predicted_ns"])
}

fn assert_refused(command: &str, cause: &str) {
    let message = refusal(&words(command));
    assert!(message.contains(cause), "{command}: {message}");
}

#[test]
fn a_number_is_worked_out_as_in_c_and_must_fit() {
    let thousand = time(&format!("{SPMV} --arg rows=1000"));
    for flags in [
        "--arg rows=1.0/2*2000",
        "--arg rows=3001/3",
        "--arg rows=3.002e3/3",
        "--arg rows=4000*share --param share=1.0/4",
        "--arg rows=n/f*4 --param n=1e3 --param f=4.0",
    ] {
        assert_eq!(time(&format!("{SPMV} {flags}")), thousand, "{flags}");
    }
    for (flags, cause) in [
        (
            "--arg rows=3000000000",
            "argument 0 (int rows): it cannot hold 3000000000",
        ),
        ("--arg rows=2001.0/2", "1000.5 is not a whole number"),
        (
            "--arg rows=1000 --arg rows=10",
            "--arg rows: it is given twice",
        ),
        (
            "--arg rows=1000 --arg 0=10",
            "(int rows): it is given twice",
        ),
        (
            "--arg rows=n --param n=1 --param n=2",
            "--param n: it is given twice",
        ),
        (
            "--arg rows=1 --assume trips=2 --assume trips=3",
            "--assume trips: it is given twice",
        ),
        (
            "--arg rows=1 --matrix tests/fixtures/arguments/unsigned.mtx",
            "--matrix: nothing uses",
        ),
        ("--arg rows.count=1", "lists no fields"),
    ] {
        assert_refused(&format!("{SPMV} {flags}"), cause);
    }
}

#[test]
fn a_range_with_fractions_is_real_at_its_whole_values_too() {
    let sweep = SPMV.replace("predict", "sweep");
    let times = |flags| column(&run(&format!("{sweep} {flags}")), "predicted_ns");
    assert_eq!(
        times("--arg rows=1/f*1200 --vary f=1..2+0.5"),
        times("--arg rows=n --vary n=1200,800,600")
    );
    let kept = |flags| column(&run(&format!("sweep copy --device mi210 {flags}")), "point");
    assert_eq!(
        kept("--vary dram.bandwidth_gbs=1x,2x --where dram.bandwidth_gbs<2000"),
        [0]
    );
    assert_eq!(
        kept("--vary l2.efficiency=0.5,1 --where l2.efficiency/2>0.3"),
        [1]
    );
    assert_eq!(kept("--vary stride=1..4 --where stride/2==1"), [1, 2]);
}

#[test]
fn a_launch_file_keeps_its_counts_whole() {
    let folder = Scratch::new();
    let source = std::path::absolute("examples/hip/spmv.s").unwrap();
    let file = format!(
        "format = 1\ndevice = 'mi210'\nsource = {source:?}\n[parameters]\nn = 1e4\nshare = 0.25\nthird = 'n / 3'\n\
         [[launch]]\nkernel = 'spmv'\ngrid = 'third / 64 * 64'\nworkgroup = '256 * share'\nargs = {{ rows = 'third' }}"
    );
    let row = run(&format!("predict {}", folder.file("a.toml", file)))["rows"][0].take();
    assert_eq!([&row["grid"], &row["workgroup"]], [3328, 64]);
}

#[test]
#[ignore = "needs clang-19"]
fn a_real_argument_is_divided_as_a_real() {
    let half = time(&format!("{SOURCE} chain --arg n=500"));
    let part = |share| time(&format!("{SOURCE} part --arg n=1000 --arg share={share}"));
    assert!((part("0.5") / half - 1.0).abs() < 0.02);
    for share in ["1.0/2", "1/2.f", "500/1e3", "1/parts --param parts=2.0"] {
        assert_eq!(part(share), part("0.5"), "{share}");
    }
    assert_eq!(part("1/2"), part("0"));
    assert_refused(
        &format!("{SOURCE} part --arg share=1e300"),
        "a float cannot hold 1e300",
    );
}

#[test]
#[ignore = "needs clang-19"]
fn an_array_is_checked_against_every_pointer() {
    let folder = Scratch::new();
    let indexes = (0..16384_i32).flat_map(i32::to_le_bytes);
    let int32 = folder.file("int32.npy", npy("<i4", "16384,", indexes));
    let float32 = folder.file("float32.npy", npy("<f4", "16384,", vec![0; 65536]));
    let int64 = folder.file("int64.npy", npy("<i8", "16384,", vec![0; 131_072]));
    let complex = folder.file("complex.npy", npy("<c8", "16384,", vec![0; 131_072]));
    let truths = folder.file("bool.npy", npy("|b1", "16384,", vec![1; 16384]));
    let masked = run(&format!("{SOURCE} masked --arg mask={truths}"));
    let counter = |name: &str| number(&masked["rows"][0]["counters"][name]);
    assert_eq!(
        counter("SQ_INSTS_VALU_FMA_F32"),
        1000.0 * counter("SQ_WAVES")
    );
    let plain =
        run(&format!("{SOURCE} gather --arg indexes={int32}"))["rows"][0]["counters"].take();
    for flags in [format!("0={int32},ptr,ptr"), format!("all.indexes={int32}")] {
        let counters = &run(&format!("{SOURCE} in_struct --arg {flags}"))["rows"][0]["counters"];
        assert_eq!(
            counters["TCP_TCC_READ_REQ_sum"],
            plain["TCP_TCC_READ_REQ_sum"]
        );
    }
    for (flags, cause) in [
        (
            format!("masked --arg mask={int64}"),
            "it points at int8, and",
        ),
        (format!("gather --arg indexes={complex}"), "holds complex64"),
        (
            format!("in_struct --arg 0={float32},ptr,ptr"),
            "its field `indexes` (int*): it points at int32, and",
        ),
        (
            format!("in_struct --arg all.table={int32}"),
            "it points at float32, and",
        ),
    ] {
        assert_refused(&format!("{SOURCE} {flags}"), cause);
    }
}

#[test]
#[ignore = "needs clang-19"]
fn a_small_struct_or_a_half_is_never_taken_for_raw_bits() {
    let folder = Scratch::new();
    let source = folder.file(
        "k.hip",
        "#include \"words.h\"\nstruct Reals { float a, b; };\nstruct Sizes { int nx, ny; };\n\
         __global__ void reals(Reals x, float* out) { spin(out, x.a); }\n\
         __global__ void sizes(Sizes x, float* out) { spin(out, x.nx * x.ny); }\n\
         __global__ void halves(_Float16 x, float* out) { out[0] = x; }",
    );
    let call = SOURCE.replace("tests/fixtures/arguments/arguments.hip", &source);
    let time = |flags: &str| run(&format!("{call} {flags}"))["rows"][0]["predicted_ns"].take();
    assert_eq!(time("reals --arg x=1000.0"), time("reals --arg x.a=1000"));
    assert_refused(&format!("{call} sizes --arg x=1000"), "`ny`");
    assert_refused(&format!("{call} sizes --arg x=1.5"), "`nx` (int)");
    assert_refused(&format!("{call} halves --arg x=1000"), "in hexadecimal");
    assert!(time("halves --arg x=0x3c00").is_f64());
}

#[test]
#[ignore = "needs clang-19"]
fn a_field_takes_its_declared_place_and_type() {
    let folder = Scratch::new();
    let source = folder.file(
        "k.hip",
        "#include \"words.h\"\nstruct Inner { short a; unsigned char b[2]; };\n\
         struct All { bool on; long n; float share; Inner inner; float* out; };\n\
         __global__ void k(All all) { if (all.on) spin(all.out, all.n * all.share + all.inner.a + all.inner.b[1]); }",
    );
    let call = SOURCE.replace("tests/fixtures/arguments/arguments.hip", &source) + " k --arg";
    let steps = |flags: &str| {
        let listing = run(&format!("{call} {flags} --listing"));
        column(&listing, "runs_per_wave")
            .iter()
            .map(number)
            .fold(0.0, f64::max)
    };
    for flags in [
        "all=true,50,2,3,0,4",
        "all=char(1),long(50),2.0f,short(3),char(0),char(4),ptr",
        "all.on=1 --arg all.n=50 --arg 0.share=2 --arg all.inner=3,0,4",
        "all=1,50,2 --arg all.inner.a=3 --arg all.inner.b[0]=0 --arg all.inner.b[1]=4",
    ] {
        assert_eq!(steps(flags), 107.0, "{flags}");
    }
    for (flags, cause) in [
        ("all=2,", "`on` (bool): it cannot hold 2"),
        (
            "all.inner.b=0,256",
            "`inner.b[1]` (unsigned char): it cannot hold 256",
        ),
        ("all=1,short(5)", "takes 2 bytes"),
        ("all=1,5 --arg all.n=6", "given twice"),
        ("all.m=1", "has no field `m`; choose from on, n, share"),
        (
            "all.on=1 --arg all.share=2 --arg all.inner=3,0,4",
            "the field `n` of argument 0 (All all), which is missing: give it with --arg 0.n=VALUE",
        ),
    ] {
        assert_refused(&format!("{call} {flags}"), cause);
    }
}

/// One of the sources that need HIP's headers.
fn with_hip(file: &str, flags: &[&str]) -> Value {
    let file = format!("tests/fixtures/arguments/{file}");
    json(
        &[
            &[
                "predict",
                &file,
                "--device",
                "mi210",
                "--compiler",
                "hipcc",
                "--workgroup",
                "256",
            ],
            flags,
        ]
        .concat(),
    )
}

#[test]
#[ignore = "needs hipcc"]
fn what_a_lambda_captures_is_given_by_name() {
    let call = |field| {
        let flags = [
            "--grid",
            "4194304",
            "--kernel",
            "int)#1}>",
            "--arg",
            "n=4194304",
            "--arg",
            field,
        ];
        with_hip("calls.hip", &flags)["rows"].take()
    };
    assert_eq!(call("f.stride=16"), call("f=ptr,ptr,16"));
}

#[test]
#[ignore = "needs hipcc"]
fn each_load_on_a_line_can_be_given_its_value() {
    let warnings = with_hip("two_loads.hip", &["--grid", "256"])["warnings"].to_string();
    assert!(
        warnings.contains("--assume 4=VALUE,VALUE,… gives its 3 loads"),
        "{warnings}"
    );
    let output = with_hip(
        "two_loads.hip",
        &["--grid", "256", "--assume", "4=6,256,100"],
    );
    assert_eq!(output["warnings"], serde_json::json!([]));
    assert_eq!(
        output["rows"][0]["counters"]["SQ_INSTS_VMEM_WR"],
        4.0 * 250.0
    );
}

#[test]
#[ignore = "needs hipcc"]
fn packed_halves_count_as_many_operations_as_packed_floats() {
    let rate = |kernel: &str| {
        let predict = "predict tests/fixtures/arguments/half2.hip --device mi210 --compiler hipcc --grid 4194304 --workgroup 256";
        let table = text(&words(&format!("{predict} --kernel {kernel}")));
        let line = table
            .lines()
            .find(|line| line.starts_with("arithmetic"))
            .unwrap();
        words(line)[1].replace(',', "").parse::<f64>().unwrap()
    };
    let (halves, floats) = (rate("Dv2_DF16"), rate("packed<float"));
    assert!(
        (halves / floats - 1.0).abs() < 0.01,
        "{halves} against {floats}"
    );
}
