//! HIP source as input. A script stands in for the compiler where its output does not matter.

use crate::support::{Scratch, column, json, number, refusal, run, text, wavecast, words};
use serde_json::{Value, json};

/// Writes the header into the source, or else notes its arguments, a line each, and gives the assembly
/// of a copy unless `BAD` is 1. It reports as clang does.
const COMPILER: &str = r#"here=$(dirname "$0")
case " $* " in *" -v "*) printf 'clang version 1\n "%s" -cc1 -O3\n' "$0" >&2 ;; esac
case " $* " in *" -E "*) echo '# 1 "k.hip"'; exec cat "$here/k.hip" "$here/my sizes.h" ;; esac
printf '%s\n' "$@" >>"$here/log"
case $* in *-DBAD=1*) printf 'k.hip:3:1: error: too bad\n  3 | BAD\n' >&2; exit 1 ;; esac
cat examples/hip/copy.s"#;

struct Project(Scratch);

impl Project {
    fn new() -> Self {
        let folder = Scratch::new();
        folder.script("cc", COMPILER);
        folder.file("k.hip", "BAD WIDTH TYPE");
        folder.file("my sizes.h", "");
        Self(folder)
    }

    fn command(&self, verb: &str, flags: &str) -> String {
        let [source, compiler] = ["k.hip", "cc"].map(|name| self.0.path(name));
        format!(
            "{verb} {source} --compiler {compiler} --device mi210 --grid count --arg 3=count --param count=1<<20 {flags}"
        )
    }

    fn log(&self) -> String {
        std::fs::read_to_string(self.0.path("log")).unwrap()
    }

    fn compilations(&self) -> usize {
        self.log().matches("/dev/stdin").count()
    }
}

#[test]
fn each_variant_is_compiled_once_until_what_it_read_changes() {
    let project = Project::new();
    let sweep = project.command(
        "sweep",
        "--workgroup WIDTH --vary WIDTH=64,256,2048 --vary BAD=0,1 --vary cus=52,104",
    );
    let first = run(&sweep);
    assert_eq!((run(&sweep), project.compilations()), (first.clone(), 6));
    assert!(!project.log().contains("count") && !project.log().contains("cus"));
    let reasons = column(&first, "reason");
    assert_eq!(
        reasons[..3],
        [
            Value::Null,
            Value::Null,
            json!("it does not compile: k.hip:3:1: error: too bad")
        ]
    );
    assert!(reasons[8].as_str().unwrap().contains("cannot launch"));
    let ranking = first["summary"]["ranking"].as_array().unwrap();
    assert_eq!(
        (ranking.len(), &ranking[0]["params"]["cus"]),
        (4, &json!(104))
    );
    assert!(ranking.is_sorted_by(|a, b| number(&a["predicted_ns"]) <= number(&b["predicted_ns"])));
    for (file, compilations) in [("my sizes.h", 12), ("k.hip", 18)] {
        project.0.file(file, "WIDTH BAD");
        run(&sweep);
        assert_eq!(project.compilations(), compilations, "{file}");
    }
}

#[test]
fn flags_reach_the_compiler_as_they_are() {
    let project = Project::new();
    let command = project.command(
        "predict",
        "--workgroup WIDTH -D WIDTH=128 -DFAST --param TYPE=float",
    );
    let flags = [
        "-D",
        "TEXT=$(a); `b` \"c\"",
        "-I",
        "my headers",
        "--compiler-flag",
        "-ffast-math",
    ];
    let row = json(&[&words(&command)[..], &flags].concat())["rows"][0].take();
    assert_eq!(
        (&row["workgroup"], &row["kernel"]),
        (
            &json!(128),
            &json!("vecCopy(double*, double*, double*, int)")
        )
    );
    let wanted =
        "-DWIDTH=128\n-DFAST=1\n-DTEXT=$(a); `b` \"c\"\n-DTYPE=float\n-Imy headers\n-ffast-math\n";
    assert!(project.log().contains(wanted), "{}", project.log());
}

#[test]
fn mistakes_are_told_with_their_cause() {
    let project = Project::new();
    let cases = [
        (
            "predict",
            "--param BAD=1",
            "with -DBAD=1:\nk.hip:3:1: error: too bad\n  3 | BAD",
        ),
        ("sweep", "-D BAD --vary WIDTH=1,2", "  3 | BAD"),
        (
            "sweep",
            "--vary WITDH=1,2",
            "`WITDH` is neither a parameter",
        ),
        ("predict", "--param WITDH=1", "uses `WITDH`"),
        ("predict", "-D 1x", "no name for a macro"),
        (
            "sweep",
            "--vary WIDTH=1,2 --where WIDTH>2",
            "holds at no point",
        ),
        (
            "sweep",
            "--vary WIDTH=1,2 --where WITDH>2",
            "unknown name `WITDH`",
        ),
        ("sweep", "--vary WIDTH=0,2 --where 4/WIDTH", "at WIDTH=0"),
    ];
    for (verb, flags, cause) in cases {
        let message = refusal(&words(
            &project.command(verb, &format!("--workgroup 64 {flags}")),
        ));
        assert!(message.contains(cause), "{flags}: {message}");
    }
    let source = project.0.path("k.hip");
    assert!(
        refusal(&[
            "predict",
            &source,
            "--device",
            "mi210",
            "--compiler",
            "no-such-cc"
        ])
        .contains("no such compiler")
    );
    assert!(refusal(&words("predict copy --device mi210 -D N=1")).contains("-D is for HIP source"));
    let mut bare = wavecast(&["predict", &source, "--device", "mi210"]);
    let message = bare
        .env("PATH", "")
        .env("ROCM_PATH", project.0.path(""))
        .assert()
        .code(2);
    message.stderr(predicates::str::contains(
        "install ROCm or the `clang` package",
    ));
}

#[test]
fn conditions_keep_points_by_numbers_words_and_defaults() {
    let sweep = "sweep mixbench --device mi210 --vary type=float,double --vary iterations=1..4";
    let kept = |flags: &str| column(&run(&format!("{sweep} {flags}")), "point");
    assert_eq!(
        kept("--where type==double||iterations==2 --where iterations<4"),
        [1, 4, 5, 6]
    );
    assert_eq!(
        kept("--where n>0&&cus==104&&iterations%2==0 --shard 2/2"),
        [5, 7]
    );
}

#[test]
fn the_pareto_front_is_what_nothing_beats_in_cost_and_time() {
    let sweep = "sweep copy --device mi210 --vary cus=13..104*2 --vary dram.bandwidth_gbs=400..3200*2 --cost";
    let output = run(&format!(
        "{sweep} cus+5e-2*dram.bandwidth_gbs+l2.size_kib/8192"
    ));
    let [costs, times] = ["cost", "predicted_ns"]
        .map(|field| Vec::from_iter(column(&output, field).iter().map(number)));
    assert_eq!(costs[0], 34.0);
    let front = output["summary"]["pareto_front"].as_array().unwrap();
    for at in 0..costs.len() {
        let beats = |other: &usize| {
            *other != at && costs[*other] <= costs[at] && 0.999 * times[*other] <= times[at]
        };
        let is_on_front = front.iter().any(|one| one["point"] == at);
        assert_eq!(
            is_on_front,
            !(0..costs.len()).any(|other| beats(&other)),
            "{at}"
        );
    }
    for (formula, cause) in [
        ("cus+", "expected a number or a name"),
        ("price", "`price` is no device key"),
        ("1/(cus-13)", "divides by zero"),
    ] {
        assert!(
            refusal(&words(&format!("{sweep} {formula}"))).contains(cause),
            "{formula}"
        );
    }
}

#[test]
fn a_compiled_file_lists_its_kernels_and_takes_arguments_by_name() {
    let row = run("inspect examples/hip/spmv.s --kernel spmv")["rows"][0].take();
    let offsets = json!({"position": 1, "name": "offsets", "type": "int const*", "offset": 8, "size": 8, "kind": "global_buffer", "fields": []});
    assert_eq!(
        (&row["arguments"][1], &row["arch"]),
        (&offsets, &json!("gfx90a"))
    );
    let launch =
        "predict examples/hip/spmv.s --kernel spmv --device mi210 --grid 4096 --workgroup 64 --arg";
    assert_eq!(
        run(&format!("{launch} rows=1000"))["rows"],
        run(&format!("{launch} 0=1000"))["rows"]
    );
    assert!(refusal(&words(&format!("{launch} row=1"))).contains("choose from rows, offsets"));
}

#[test]
#[ignore = "needs clang-19 and hipcc"]
fn real_compilers_give_struct_layouts_and_their_own_errors() {
    let folder = Scratch::new();
    let source = folder.file(
        "it's a $kernel.hip",
        "struct Inner { short a; double b[2]; };\nstruct Grid { const double* u; int nx, ny; Inner inner; };\n\
         extern \"C\" __attribute__((global)) void k(Grid grid, float* out) { out[SHIFT] = grid.u[grid.nx]; }",
    );
    for compiler in ["clang-19", "hipcc"] {
        let inspect = [
            "inspect",
            &source,
            "--compiler",
            compiler,
            "-D",
            "SHIFT=(1 << 2)",
        ];
        let arguments = json(&inspect)["rows"][0]["arguments"].take();
        let fields = arguments[0]["fields"].as_array().unwrap().iter();
        let fields = fields.map(|one| {
            format!("{} {} {}", one["offset"], one["type"], one["name"]).replace('"', "")
        });
        let wanted = [
            "0 double* u",
            "8 int nx",
            "12 int ny",
            "16 short inner.a",
            "24 double[2] inner.b",
        ];
        assert_eq!(Vec::from_iter(fields), wanted);
        assert_eq!(arguments[1]["type"], "float*");
        assert!(text(&inspect).contains(".inner.b"));
        assert!(refusal(&inspect[..4]).contains("error: use of undeclared identifier 'SHIFT'"));
    }
    let with = |file| {
        let command = format!("validate mixbench-mi210-timestamps --with examples/hip/{file}");
        json(&[words(&command), vec!["--kernel", "double, 256, 8u, 8u"]].concat())
    };
    let times = ["mixbench.s", "mixbench.hip --compiler clang-19"]
        .map(|file| column(&with(file), "predicted_ns"));
    assert_eq!(times[0], times[1]);
}

#[test]
fn a_macro_keeps_its_text_and_is_looked_for_in_the_headers() {
    let project = Project::new();
    project.0.file("k.hip", "#include \"my sizes.h\"\n");
    project
        .0
        .file("my sizes.h", "#include \"k.hip\"\nWIDTH THIRD");
    let command = project.command(
        "predict",
        "--workgroup 64 -D A=010 -D B=1e3 --param THIRD=1.0/3.0 --param WIDTH=4*8",
    );
    run(&command);
    for define in [
        "-DA=010\n",
        "-DB=1e3\n",
        "-DTHIRD=1.0/3.0\n",
        "-DWIDTH=32\n",
    ] {
        assert!(project.log().contains(define), "{}", project.log());
    }
    assert!(!project.log().contains("-Dcount"));
    assert!(refusal(&words(&format!("{command} --param typo=1"))).contains("uses `typo`"));
}

#[test]
#[ignore = "needs hipcc"]
fn an_ordinary_source_has_its_own_lines_and_types() {
    let folder = Scratch::new();
    let source = folder.file(
        "k.hip",
        "#include <hip/hip_runtime.h>\n#define STRIDE 16\nextern \"C\" __global__ void k(float* a, const int* to, float by) {\n\
         int i = blockDim.x * blockIdx.x + threadIdx.x;\nif (by > 1) by = a[STRIDE * i];\na[to[i]] = by;\n}",
    );
    let command = format!(
        "predict {source} --compiler hipcc --device mi210 --grid 1<<22 --workgroup 256 --arg by=2 --assume addresses@6=contiguous"
    );
    let output = run(&command);
    let advice = &output["rows"][0]["advice"][0];
    assert!(
        advice["file"].as_str().unwrap().ends_with("k.hip") && advice["line"] == 5,
        "{advice}"
    );
    assert!(
        output["warnings"].to_string().contains("at line 6"),
        "{}",
        output["warnings"]
    );
    assert!(refusal(&words(&format!("{command} --param STRIDE=1"))).contains("#ifndef STRIDE"));
}

#[test]
#[ignore = "needs clang-19"]
fn a_matrix_product_with_ragged_edges_fetches_its_inputs() {
    let folder = Scratch::new();
    let source = folder.file(
        "k.hip",
        "#include \"builtins.h\"\n__global__ void product(const float* a, const float* b, float* c, int n) {\n\
         int x = GLOBAL(x), y = GLOBAL(y); if (x >= n || y >= n) return; float sum = 0;\n\
         for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];\nc[y * n + x] = sum; }",
    );
    let output = run(&format!(
        "predict {source} -I examples/tune --compiler clang-19 --device mi210 --grid 1000,1000 --workgroup 16,16 --arg n=1000 --launch cold"
    ));
    let fetched = 1024.0 * number(&output["rows"][0]["counters"]["FETCH_SIZE"]);
    let excess = 100.0 * (fetched / 8e6 - 1.0).abs();
    crate::limits::check("fetched", [("ragged product", excess)]);
    // The guard is compiled to `max(x, y) < n`.
    assert!(!output["warnings"].to_string().contains("guards"));
}
