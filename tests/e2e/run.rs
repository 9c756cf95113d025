//! `wavecast run` on whole HIP programs, which check their own results.

use crate::support::{Scratch, column, json, npy, number, refusal, wavecast, words};
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/apps");

/// A program of the fixtures, which is built once for all tests.
pub fn built(name: &'static str) -> String {
    type Builds = FxHashMap<&'static str, Arc<OnceLock<()>>>;
    static BUILT: LazyLock<Mutex<Builds>> = LazyLock::new(Mutex::default);
    let (once, output) = (
        BUILT.lock().unwrap().entry(name).or_default().clone(),
        format!("{}/app-{name}", env!("CARGO_TARGET_TMPDIR")),
    );
    let further = match name {
        "api" => "module.hip",
        "module" => "--genco",
        "cases" => "-g",
        "libraries" => "-lrocrand",
        _ => "",
    };
    once.get_or_init(|| {
        // A test in another process may be running the last build.
        let draft = format!("{output}-{}", std::process::id());
        let flags = format!("--offload-arch=gfx90a -std=c++17 -O3 {name}.hip {further} -o");
        assert_cmd::Command::new("hipcc")
            .args(words(&flags))
            .arg(&draft)
            .current_dir(SOURCES)
            .assert()
            .success();
        std::fs::rename(draft, &output).unwrap();
    });
    output
}

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
    json: Value,
    folder: Scratch,
}

/// Runs a program with some arguments in a folder of its own, after some flags. Both may start with variables.
fn run(flags: &str, name: &'static str, arguments: &str) -> Ran {
    let (folder, (variables, flags)) = (
        Scratch::new(),
        words(flags)
            .into_iter()
            .partition::<Vec<_>, _>(|own| own.starts_with(char::is_uppercase)),
    );
    let mut command = wavecast(&["run", "--output", "out.json"]);
    command.envs(variables.iter().filter_map(|own| own.split_once('=')));
    command.args(&flags).args(
        flags
            .iter()
            .all(|&own| own != "--device")
            .then_some("--device=mi210"),
    );
    command
        .args(["--", &built(name)])
        .args(words(arguments))
        .current_dir(folder.path(""));
    if name == "api" {
        command.env("MODULE", built("module"));
    }
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|own| String::from_utf8(own).unwrap());
    let json = std::fs::read(folder.path("out.json")).unwrap_or_else(|_| panic!("{stderr}"));
    Ran {
        status: output.status.code().unwrap(),
        json: serde_json::from_slice(&json).unwrap(),
        stdout,
        stderr,
        folder,
    }
}

impl Ran {
    fn passed(self) -> Self {
        assert_eq!(self.status, 0, "{}{}", self.stdout, self.stderr);
        assert!(self.stdout.lines().last().unwrap().starts_with("ok "));
        assert!(self.times().iter().all(|&time| time > 0.0));
        self
    }

    fn times(&self) -> Vec<f64> {
        times(&self.json)
    }

    /// Whether `predict` gives the same times for its record, in the folder `record`.
    fn replays(self) -> Self {
        let replayed = times(&json(&["predict", &self.folder.path("record")]));
        assert_eq!(replayed.len(), self.times().len());
        for (launch, (again, own)) in replayed.iter().zip(self.times()).enumerate() {
            assert!(
                (again / own - 1.0).abs() < 1e-6,
                "launch {launch}: {again} and {own}"
            );
        }
        self
    }

    /// The integers that the program has left in a raw file, as a file of NumPy's.
    fn saved(&self, name: &str) -> String {
        let bytes = std::fs::read(self.folder.path(name)).unwrap();
        let shape = format!("{},", bytes.len() / 4);
        (self.folder).file(&format!("{name}.npy"), npy("<i4", &shape, bytes))
    }

    fn arrays(&self) -> usize {
        let files = std::fs::read_dir(self.folder.path("record"))
            .unwrap()
            .flatten();
        files
            .filter(|file| file.path().extension().is_some_and(|own| own == "npy"))
            .count()
    }
}

fn times(output: &Value) -> Vec<f64> {
    column(output, "predicted_ns").iter().map(number).collect()
}

#[test]
fn a_program_keeps_its_streams_its_arguments_and_its_status() {
    let script = r#"read line; echo "$line $1"; echo aside >&2; exit 7"#;
    let mut command = wavecast(&[
        "run",
        "--device",
        "mi210",
        "--",
        "sh",
        "-c",
        script,
        "sh",
        "--output a b",
    ]);
    let ran = command
        .write_stdin("typed\n")
        .assert()
        .code(7)
        .stdout("typed --output a b\n");
    let stderr = String::from_utf8_lossy(&ran.get_output().stderr).into_owned();
    assert!(
        stderr.starts_with("aside\n") && stderr.contains("made no HIP call"),
        "{stderr}"
    );
    wavecast(&["run", "--device", "mi210", "sh", "-c", "kill -KILL $$"])
        .assert()
        .code(137);
}

#[test]
fn what_cannot_load_the_stand_in_is_refused() {
    let folder = Scratch::new();
    let (setuid, fixed) = (folder.script("setuid", "true"), folder.path("static"));
    std::fs::set_permissions(&setuid, PermissionsExt::from_mode(0o4755)).unwrap();
    let source = folder.file("static.c", "void _start(void) {}");
    assert!(
        Command::new("cc")
            .args(["-static", "-nostdlib", &source, "-o", &fixed])
            .status()
            .unwrap()
            .success()
    );
    for (arguments, cause) in [
        (format!("--device mi210 {setuid}"), "is setuid"),
        (format!("--device mi210 {fixed}"), "is statically linked"),
        (format!("--device mi210 {source}"), "cannot run"),
        ("--device mi210 Cargo.toml".to_owned(), "write ./Cargo.toml"),
        (
            format!("--device mi210 --output {setuid} {setuid}"),
            "one of the inputs",
        ),
        (
            format!("--device mi210 --record {source} true"),
            "cannot record there",
        ),
        ("--device gtx260 true".to_owned(), "cannot run HIP programs"),
        ("true".to_owned(), "--device"),
    ] {
        let message = refusal(&words(&format!("run {arguments}")));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
#[ignore = "needs hipcc"]
fn ordinary_programs_pass_their_checks_and_their_records_give_the_same_times() {
    for (name, launches) in [("bfs", 31), ("cg", 144), ("matmul", 4)] {
        let ran = run("--record record", name, "").passed().replays();
        assert_eq!(ran.times().len(), launches, "{name}");
        assert_eq!(
            column(&ran.json, "depends_on_data"),
            vec![Value::Null; launches]
        );
    }
    let ran = run("", "streams", "").passed();
    assert_eq!(
        ran.stdout,
        "stream 0 (even): 1652 clipped, 11.01%\nstream 1 (odd): 1734 clipped, 11.56%\nok streams\n"
    );
    assert_eq!(column(&ran.json, "stream"), [1, 2, 1, 2, 1, 2, 1]);
    assert!(ran.stderr.contains("2 streams, which are not overlapped"));
}

#[test]
#[ignore = "needs hipcc"]
fn events_read_predicted_time_and_copies_take_the_links_rate() {
    let ran = run("--record record --set host.link_gbs=10", "saxpy", "")
        .passed()
        .replays();
    let (times, kinds) = (ran.times(), column(&ran.json, "launch"));
    assert_eq!((times.len(), ran.arrays()), (201, 0));
    assert_eq!(
        [&kinds[0], &kinds[1], &kinds[200]],
        ["cold", "warm", "queued"]
    );
    let mean = times[1..].iter().sum::<f64>() / 200.0;
    assert!(
        ran.stdout
            .starts_with(&format!("{:.2} us a launch", mean / 1e3)),
        "{}",
        ran.stdout
    );
    let copies = &ran.json["summary"]["copies"][0];
    assert_eq!(
        (number(&copies["bytes"]), number(&copies["datasheet_ns"])),
        (400_000.0, 40_000.0)
    );
    assert!(ran.stderr.contains("Host clocks do not") && ran.stderr.contains("datasheet"));
    let record = ran.folder.path("record");
    assert!(
        number(
            &json(&["what-if", &record, "--set", "launch.queue_interval_ns=4x"])["summary"]["speedup"]
        ) < 0.5
    );
    assert_eq!(
        times_of(&["sweep", &record, "--vary", "cus=8,104"]).len(),
        2
    );
    assert_eq!(
        json(&["compare", &record, &record])["summary"]["speedup"],
        1.0
    );
}

fn times_of(command: &[&str]) -> Vec<f64> {
    times(&json(command))
}

#[test]
#[ignore = "needs hipcc"]
fn the_host_functions_do_what_hip_documents() {
    let ran = run("--device mi250x --set cus=100 --record record", "api", "")
        .passed()
        .replays();
    let properties =
        "AMD Instinct MI250X, gfx90a:sramecc+:xnack-: 100 CUs at 1700 MHz, 64 GiB at 1638 GB/s\n";
    assert!(
        ran.stdout.starts_with(properties) && ran.stdout.matches("ok ").count() == 10,
        "{}",
        ran.stdout
    );
    for warning in [
        "of the card's 64.0 GiB",
        "at most 128 work-items",
        "uses pinned or managed memory",
    ] {
        assert!(ran.stderr.contains(warning), "{}", ran.stderr);
    }
}

#[test]
#[ignore = "needs hipcc"]
fn kernels_of_every_kind_give_the_same_on_any_number_of_cores() {
    let alone = run("RAYON_NUM_THREADS=1", "kernels", "").passed();
    let ran = run("RAYON_NUM_THREADS=5 --record record", "kernels", "")
        .passed()
        .replays();
    assert_eq!((&ran.stdout, ran.times()), (&alone.stdout, alone.times()));
    assert!(
        !ran.stderr.contains("assumed") && ran.stderr.contains("wait for each other"),
        "{}",
        ran.stderr
    );
    // The host's own `printf` has written the first of these.
    let printed = Vec::from_iter(
        ran.stdout
            .lines()
            .skip_while(|line| !line.starts_with("-7")),
    );
    assert_eq!(printed[0], printed[1]);
    assert_eq!(
        printed[2..42],
        Vec::from_iter((0..40).map(|number| format!("workgroup {number}")))
    );
}

#[test]
#[ignore = "needs hipcc, librocprim-dev and librocrand-dev"]
fn so_do_those_of_libraries() {
    assert_eq!(
        run("--record record", "libraries", "")
            .passed()
            .replays()
            .times()
            .len(),
        3
    );
}

#[test]
#[ignore = "needs hipcc"]
fn a_launch_takes_the_time_that_predict_gives_it() {
    let (program, regular) = (
        built("cases"),
        run("--record record", "cases", "regular").passed(),
    );
    let predicted =
        |flags: &str| times_of(&words(&format!("predict {program} --device mi210 {flags}")))[0];
    let transpose = "--kernel transpose --grid 1024,1024 --workgroup 32,8 --arg 2=1024";
    let [cold, warm] =
        ["cold", "warm"].map(|kind| predicted(&format!("{transpose} --launch {kind}")));
    assert_eq!(
        (regular.times(), regular.arrays()),
        (vec![cold, warm, warm], 0)
    );
    let advice = &regular.json["summary"]["kernels"][0]["advice"][0];
    assert_eq!(
        (&advice["kind"], &advice["line"]),
        (&"uncoalesced".into(), &25.into())
    );

    let sparse = run("--record record", "cases", "sparse").passed();
    let [offsets, columns] = ["offsets", "columns"].map(|name| sparse.saved(name));
    let random = predicted(&format!(
        "--kernel spmv --grid 16384 --workgroup 256 --arg 0={offsets} --arg 1={columns}"
    ));
    let times = sparse.times();
    assert!(
        (times[1] / random - 1.0).abs() < 1e-3 && times[3] < 0.9 * random,
        "{times:?} {random}"
    );
    // The offsets, and the columns before and after they change.
    assert_eq!(sparse.arrays(), 3);
    assert_eq!(run("--no-execute", "cases", "sparse").times(), times);

    let staged = run("--record record", "cases", "staged").passed().replays();
    let places = staged.saved("places");
    let scattered = predicted(&format!(
        "--kernel scatter --grid 16384 --workgroup 256 --launch cold --arg 0={places}"
    ));
    let time = staged.times()[0];
    assert!((time / scattered - 1.0).abs() < 1e-3, "{time} {scattered}");
}

#[test]
#[ignore = "needs hipcc"]
fn a_minimum_of_floats_waits_for_no_other_workgroup() {
    let ran = run("", "cases", "minimum").passed();
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
}

#[test]
#[ignore = "needs hipcc"]
fn a_program_is_stopped_with_the_place_and_the_cause() {
    let cases: [(&str, &str, i32, &[&str]); 8] = [
        (
            "",
            "past_the_end",
            134,
            &[
                "cases.hip:10: kernel `stray(int*, long)`, workgroup (3, 0, 0)",
                "0 bytes past the end of the allocation of 4000",
            ],
        ),
        (
            "",
            "null",
            134,
            &["writes 4 bytes at 0x1000, which is in no allocation"],
        ),
        ("", "on_the_host", 134, &["in no allocation"]),
        ("", "freed", 134, &["memory access fault"]),
        (
            "",
            "assertion",
            134,
            &[
                "cases.hip:13",
                "`data[item()] > 0' failed",
                "kernel `positive",
            ],
        ),
        (
            "",
            "deadlock",
            134,
            &["cases.hip:16", "waits for something that never comes"],
        ),
        ("", "graph", 2, &["calls `hipGraphCreate`"]),
        (
            "--device mi300x",
            "null",
            2,
            &["is compiled for gfx90a, but the device is gfx942"],
        ),
    ];
    for (flags, case, status, causes) in cases {
        let ran = run(flags, "cases", case);
        assert_eq!((ran.status, ran.stdout.as_str()), (status, ""), "{case}");
        assert!(
            causes.iter().all(|cause| ran.stderr.contains(cause)),
            "{}",
            ran.stderr
        );
        assert_eq!(ran.json["summary"]["errors"].as_array().unwrap().len(), 1);
    }
    assert_eq!(run("", "cases", "forked").passed().times().len(), 2);
}

#[test]
#[ignore = "needs hipcc"]
fn a_problem_too_large_for_the_machine_can_only_be_captured() {
    let flags = "SCALE=50 --set dram.size_gib=1024";
    let refused = run(flags, "cases", "huge");
    assert!(
        refused.status == 2 && refused.stderr.contains("--no-execute"),
        "{}",
        refused.stderr
    );
    let captured = run(&format!("{flags} --no-execute"), "cases", "huge").passed();
    assert!(captured.stderr.contains("results are void") && captured.times()[0] > 5e6);
    let beyond_the_card = run("SCALE=50", "cases", "huge");
    assert!(beyond_the_card.status == 1 && beyond_the_card.stderr.contains("hipErrorOutOfMemory"));
}

#[test]
#[ignore = "needs hipcc"]
fn an_interrupt_ends_both_processes_and_leaves_what_was_seen() {
    // To wavecast alone, to both as from a terminal, and twice as from `timeout`.
    for kill in ["kill -INT $1", "kill -INT -$1", "kill -INT $1 -$1"] {
        let folder = Scratch::new();
        let mut child = Command::new(env!("CARGO_BIN_EXE_wavecast"))
            .args(words("run --device mi210 --output out.json"))
            .args([&built("cases"), "endless"])
            .current_dir(folder.path(""))
            .process_group(0)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let started = lines.next().unwrap().unwrap();
        assert_cmd::Command::new("sh")
            .args(["-c", kill, "sh", &child.id().to_string()])
            .assert()
            .success();
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(130), "{kill}");
        assert!(
            stderr.contains("stray") && stderr.contains("interrupted"),
            "{kill}: {stderr}"
        );
        assert!(!Path::new(&started.replace("started ", "/proc/")).exists());
        let written = std::fs::read_to_string(folder.path("out.json")).unwrap();
        assert!(written.contains(r#""interrupted":true"#));
    }
}

#[test]
fn a_launch_file_with_memory_follows_its_pointers_and_refuses_what_cannot_be() {
    let (folder, spmv) = (
        Scratch::new(),
        Path::new("examples/hip/spmv.s").canonicalize().unwrap(),
    );
    let indexes = (0..4096_u32).flat_map(|at| (at * 997 % 4096).to_le_bytes());
    let indexes = folder.file("indexes.npy", npy("<i4", "4096,", indexes));
    let file = |arguments: &str, rest: &str| {
        let launch = format!(
            "kernel = 'lookup<int>'\ngrid = 4096\nworkgroup = 256\nargs = {{ {arguments} }}\n{rest}"
        );
        folder.file(
            "run.toml",
            format!("format = 1\ndevice = 'mi210'\nsource = {spmv:?}\n[[launch]]\n{launch}"),
        )
    };
    let memory = |address: &str, bytes: u32| {
        format!("memory = [{{ address = {address}, bytes = {bytes}, contents = 'indexes.npy' }}]")
    };
    let (pointer, valid) = ("0 = '0x160040000000'", memory("0x160040000000", 16384));
    let plain = times_of(&["predict", &file(&format!("0 = {indexes:?}"), "")]);
    assert_eq!(times_of(&["predict", &file(pointer, &valid)]), plain);
    assert_eq!(
        times_of(&["predict", &file("0 = 'bytes:0000004000160000'", &valid)]),
        plain
    );
    for (arguments, rest, cause) in [
        (
            pointer,
            memory("0x160040000000", 16),
            "holds 16384 bytes, and its allocation 16",
        ),
        (pointer, memory("0x1000", 16384), "the allocation at 0x1000"),
        (
            pointer,
            "emulate = true".to_owned(),
            "needs the launch's `memory`",
        ),
        (
            pointer,
            format!("{valid}\nload_offset = 5"),
            "multiple of 4096",
        ),
        ("0 = 'bytes:00'", valid.clone(), "it takes 8 bytes"),
    ] {
        let message = refusal(&["predict", &file(arguments, &rest)]);
        assert!(
            message.contains("run.toml:4") && message.contains(cause),
            "{message}"
        );
    }
}
