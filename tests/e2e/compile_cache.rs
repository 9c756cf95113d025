//! The cache of compiled variants gives what the compiler would give now.

use crate::support::{Scratch, column, number, words};
use assert_cmd::Command;
use assert_cmd::assert::Assert;
use serde_json::Value;
use std::fs::File;
use std::time::{Duration, SystemTime};

const LAUNCH: &str = "--device mi210 --grid 1048576 --workgroup 256";

/// A copy of the sources to edit, with a cache of its own.
struct Project(Scratch);

impl Project {
    fn new() -> Self {
        let folder = Scratch::new();
        let copy = ["-r", "tests/fixtures/source/.", &folder.path("")];
        Command::new("cp").args(copy).assert().success();
        std::fs::create_dir(folder.path("temporary")).unwrap();
        Self(folder)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = crate::support::wavecast(&words(line));
        command.current_dir(self.0.path(""));
        command.envs([("WAVECAST_CACHE", "store"), ("RAYON_NUM_THREADS", "1")]);
        command.env("TMPDIR", self.0.path("temporary"));
        command
    }

    fn times(&self, line: &str) -> Vec<f64> {
        times(self.command(line).arg("--json").assert())
    }

    /// The time of the sources' one kernel with so many steps, by a way that no cache has seen.
    fn time_of(&self, steps: u32) -> f64 {
        let kernel = format!(
            "#include \"words.h\"\n__global__ void chain(float* out) {{ spin(out, {steps}); }}"
        );
        self.0.file("plain.hip", kernel);
        self.times(&format!("predict plain.hip --compiler clang-19 {LAUNCH}"))[0]
    }

    fn entries(&self) -> Vec<File> {
        let listed = std::fs::read_dir(self.0.path("store")).unwrap();
        let open = |entry: std::fs::DirEntry| File::options().write(true).open(entry.path());
        listed.map(|entry| open(entry.unwrap()).unwrap()).collect()
    }
}

fn times(run: Assert) -> Vec<f64> {
    let output: Value = serde_json::from_slice(&run.success().get_output().stdout).unwrap();
    column(&output, "predicted_ns").iter().map(number).collect()
}

#[test]
#[ignore = "needs clang-19"]
fn an_edit_during_a_sweep_stops_it_and_leaves_nothing_behind() {
    let project = Project::new();
    let original = include_str!("../fixtures/source/edited.hip");
    project
        .0
        .file("draft", original.replace("STEPS 10", "STEPS 1000"));
    let saves = "case $* in *VARIANT=2*) [ -f draft ] && mv draft edited.hip ;; esac";
    project
        .0
        .script("cc", &format!("{saves}\nexec clang-19 \"$@\""));
    let sweep = format!("sweep edited.hip --compiler ./cc {LAUNCH} --vary VARIANT=1..3");
    let stopped = project.command(&sweep).assert().code(2);
    stopped.stderr(predicates::str::contains(
        "edited.hip: has changed since it was opened",
    ));
    project.0.file("edited.hip", original);
    assert_eq!(
        project.times(&sweep),
        [11, 12, 13].map(|steps| project.time_of(steps))
    );
}

#[test]
#[ignore = "needs clang-19"]
fn an_edit_that_lasts_only_while_the_compiler_runs_is_not_compiled() {
    let project = Project::new();
    let edit = |steps| format!("echo '#define STEPS {steps}' > library/config.h");
    let (edit, undo) = (edit(1000), edit(10));
    let script =
        format!("case $* in *' -E '*) {undo} ;; *) {edit} ;; esac\nclang-19 \"$@\" && {undo}");
    project.0.script("cc", &script);
    let predict =
        format!("predict configured.hip --compiler-flag=-isystemlibrary --compiler ./cc {LAUNCH}");
    assert_eq!(project.times(&predict), [project.time_of(10)]);
}

#[test]
#[ignore = "needs clang-19"]
fn a_header_that_appears_is_seen() {
    for (source, header) in [
        ("configured.hip", "mine/config.h"),
        ("optional.hip", "tuned.h"),
    ] {
        let project = Project::new();
        std::fs::create_dir(project.0.path("mine")).unwrap();
        let predict = format!("predict {source} -I mine -I library --compiler clang-19 {LAUNCH}");
        assert_eq!(project.times(&predict), [project.time_of(10)]);
        project.0.file(header, "#define STEPS 1000\n");
        assert_eq!(project.times(&predict), [project.time_of(1000)], "{source}");
    }
}

#[test]
#[ignore = "needs clang-19"]
fn a_macro_that_only_a_pragma_uses_is_seen() {
    let project = Project::new();
    let time = |factor: u32| {
        let kernel = "__global__ void k(float* out) {\n#pragma unroll FACTOR\nfor (int k = 0; k < 64; k++) out[ID(x)] *= out[k]; }";
        project.0.file(
            "k.hip",
            format!("#include \"words.h\"\n#define FACTOR {factor}\n{kernel}"),
        );
        let listing = format!("predict k.hip --compiler clang-19 {LAUNCH} --listing --csv");
        let run = project.command(&listing).assert().success();
        String::from_utf8_lossy(&run.get_output().stdout)
            .matches("global_store")
            .count()
    };
    assert_eq!([1, 4].map(time), [1, 4]);
}

#[test]
#[ignore = "needs clang-19"]
fn what_is_behind_a_wrapper_is_seen() {
    let project = Project::new();
    project.0.script("cc", "exec ./behind \"$@\"");
    for (flag, steps) in [("", 1900), ("-DRELEASE=15", 1500)] {
        project
            .0
            .script("behind", &format!("exec clang-19 {flag} \"$@\""));
        let times = project.times(&format!("predict versioned.hip --compiler ./cc {LAUNCH}"));
        assert_eq!(times, [project.time_of(steps)]);
    }
}

#[test]
#[ignore = "needs clang-19"]
fn a_file_of_flags_is_seen_to_change() {
    let project = Project::new();
    for release in [2, 3] {
        project.0.file("flags", format!("-DRELEASE={release}"));
        let predict =
            format!("predict versioned.hip --compiler-flag @flags --compiler clang-19 {LAUNCH}");
        assert_eq!(project.times(&predict), [project.time_of(100 * release)]);
    }
}

#[test]
#[ignore = "needs clang-19"]
fn a_forced_header_is_read_once_and_is_seen_to_change() {
    let project = Project::new();
    let predict = format!(
        "predict versioned.hip --compiler-flag=-includeforced.h --compiler clang-19 {LAUNCH}"
    );
    for release in [2, 3] {
        project.0.file(
            "forced.h",
            format!("struct Once {{}};\n#define RELEASE {release}\n"),
        );
        let before = project.time_of(100 * release);
        let entries = project.entries().len();
        assert_eq!(project.times(&predict), [before]);
        assert_eq!(project.entries().len(), entries + 1);
    }
}

#[test]
#[ignore = "needs clang-19"]
fn old_entries_go_once_the_cache_is_too_large() {
    let project = Project::new();
    let sweep = format!("sweep edited.hip --compiler clang-19 {LAUNCH} --vary VARIANT=");
    project.times(&format!("{sweep}1..3"));
    for entry in project.entries() {
        entry.set_len(400 << 20).unwrap();
        entry
            .set_modified(SystemTime::now() - Duration::from_secs(86400))
            .unwrap();
    }
    project.times(&format!("{sweep}4"));
    assert_eq!(project.entries().len(), 2 + 1);
}

#[test]
#[ignore = "needs clang-19"]
fn a_varied_macro_reaches_a_header_however_that_is_found() {
    let project = Project::new();
    let sweep = "sweep configured.hip --compiler clang-19 --device mi210 --grid 1048576/TILE --workgroup 256 \
                 --vary TILE=1,64 --json";
    let right = times(project.command(&format!("{sweep} -I library")).assert());
    for variable in ["CPATH", "CPLUS_INCLUDE_PATH"] {
        assert_eq!(
            times(project.command(sweep).env(variable, "library").assert()),
            right
        );
    }
    let flagged = format!("{sweep} --compiler-flag=-isystemlibrary");
    assert_eq!(times(project.command(&flagged).assert()), right);
    // In small letters it counts where a condition tests it, and a library's variable is left alone.
    project.0.file(
        "library/config.h",
        "#ifndef tile\n#define tile 1\n#endif\n#define STEPS (10 * tile)\nint items(int n);",
    );
    let small = flagged.replace("TILE", "tile").replace("1048576/", "n/") + " --param n=1048576";
    assert_eq!(times(project.command(&small).assert()), right);
}

#[test]
#[ignore = "needs clang-19 and Debian's hipcc"]
fn the_compiler_is_one_that_knows_the_target() {
    let project = Project::new();
    let predict = "predict latin1.hip --device mi300x --grid 1048576 --workgroup 256";
    assert_eq!(
        project.times(predict),
        project.times(&format!("{predict} --compiler clang-19"))
    );
}

#[test]
fn where_no_compiler_knows_the_target_each_says_why() {
    let project = Project::new();
    project.0.script(
        "hipcc",
        "echo \"clang: error: invalid target ID 'gfx942'\" >&2",
    );
    let mut command =
        project.command("predict latin1.hip --device mi300x --grid 64 --workgroup 64");
    let run = command
        .envs([("PATH", "."), ("ROCM_PATH", "none")])
        .assert()
        .code(2);
    run.stderr(predicates::str::contains(
        "for gfx942; name one with --compiler\n  ./hipcc: clang: error: invalid",
    ));
}

#[test]
fn an_interrupt_leaves_no_temporary_file() {
    let project = Project::new();
    project.0.script("cc", "kill -KILL $PPID");
    let predict = format!("predict latin1.hip --compiler ./cc {LAUNCH}");
    project.command(&predict).assert().interrupted();
    assert_eq!(
        std::fs::read_dir(project.0.path("temporary"))
            .unwrap()
            .count(),
        0
    );
}

#[test]
#[ignore = "needs hipcc"]
fn a_warning_names_a_header_by_its_file() {
    let project = Project::new();
    let predict =
        "predict header.hip --compiler hipcc --device mi210 --grid 64 --workgroup 64 --json";
    let run = project.command(predict).assert().success();
    let output: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    run.stderr(predicates::str::contains(
        "the end of a loop depends on loaded data at header.h:9:",
    ));
    // The loop is one chain, whose length is a guess.
    assert_eq!(output["rows"][0]["advice"], serde_json::json!([]));
    let given = ["header.h:8", "8"].map(|line| {
        project.times(&format!(
            "{} --assume {line}=0",
            predict.replace("--json", "")
        ))
    });
    assert!(given[0] == given[1] && given[0][0] < number(&output["rows"][0]["predicted_ns"]));
}
