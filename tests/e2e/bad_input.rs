//! Bad input exits with status 2, prints no result, and names the place and the cause.

use crate::support::{Scratch, profile, refusal, text, wavecast};

fn assert_refused(args: &[&str], expected: &str) {
    let message = refusal(args);
    assert!(message.contains(expected), "{args:?} gave {message}");
}

#[test]
fn files_that_are_missing_empty_cut_short_or_of_the_wrong_kind() {
    let folder = Scratch::new();
    let whole = profile(&[("k", 20_000), ("k", 20_000)]);
    let files = [
        (folder.path("gone.csv"), "gone.csv: "),
        (folder.path("gone.toml"), "gone.toml: "),
        (folder.file("empty.csv", ""), "empty.csv: the file is empty"),
        (folder.file("empty.toml", ""), "empty.toml"),
        (
            folder.file("cut.csv", &whole[..whole.len() - 30]),
            "cut.csv:3: ",
        ),
        (
            folder.file("cut.toml", "format = 1\ngrid = \"n"),
            "cut.toml:2: ",
        ),
        (
            folder.file("notes.txt", "Dear all,\nthe run is done.\n"),
            "not a profiler's trace",
        ),
        (
            folder.file("image.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff"),
            "image.png",
        ),
        (
            folder.file("card.toml", text(&["devices", "mi100"])),
            "card.toml",
        ),
    ];
    for (file, expected) in files {
        for command in ["predict", "validate"] {
            assert_refused(&[command, &file, "--device", "mi210"], expected);
        }
    }
}

#[test]
fn unknown_names_and_values_out_of_range() {
    let flags = [
        ("--set", "cu=2", "unknown device key `cu`"),
        ("--set", "cus=0", "`cus` must be from 1"),
        ("--set", "clock_mhz=-5", "`clock_mhz` must be from"),
        (
            "--set",
            "dram.bandwidth_gbs=1e308x",
            "`dram.bandwidth_gbs` must be from",
        ),
        ("--set", "cus", "NAME=VALUE"),
        ("--param", "m=1", "has no parameter `m`"),
        ("--param", "n=0", "parameter `n` of `copy` is 0"),
        ("--param", "n=-1", "parameter `n` of `copy` is -1"),
        ("--param", "n=1e30", "parameter `n` of `copy`"),
        ("--launch", "hot", "unknown launch `hot`"),
        ("--kernel", "triad", "no kernel's name holds `triad`"),
    ];
    for (flag, value, expected) in flags {
        assert_refused(
            &["predict", "copy", "--device", "mi210", flag, value],
            expected,
        );
    }
    assert_refused(
        &["predict", "copy", "--device", "h100"],
        "unknown device `h100`",
    );
    assert_refused(
        &["predict", "coppy", "--device", "mi210"],
        "did you mean `copy`",
    );
    assert_refused(
        &["predict", "copy", "--json", "--csv"],
        "cannot be used with",
    );
    assert_refused(
        &["validate", "copy", "--device", "mi210"],
        "holds no measurements",
    );
    for limit in ["-1", "NaN", "inf", "some"] {
        assert_refused(&["validate", "--max-error", limit], "percentage");
    }
}

#[test]
fn faults_in_a_measurement_table() {
    let rows = [
        ("mi999,copy,64,5000", "unknown device `mi999`"),
        ("mi210,cpy,64,5000", "unknown kernel `cpy`"),
        ("mi210,,64,5000", "the row names no kernel"),
        ("mi210,copy,0,5000", "parameter `n`"),
        ("mi210,copy,64,0", "time_ns `0` is not above 0"),
        (
            "mi210,copy,64,1e300",
            "time_ns `1e300` is not a kernel's duration",
        ),
        ("mi210,copy,64,NaN", "time_ns `NaN` is not a number"),
        ("mi210,copy,64", "the header on line 1 has 4 cells"),
    ];
    let folder = Scratch::new();
    for (row, expected) in rows {
        let table = format!("device,kernel,n,time_ns\nmi210,copy,64,5000\n{row}\n");
        assert_refused(
            &["validate", &folder.file("t.csv", table)],
            &format!("t.csv:3: {expected}"),
        );
    }
}

#[test]
fn a_trace_takes_no_parameters() {
    let folder = Scratch::new();
    let trace = folder.file("trace.csv", profile(&[("k", 20_000)]));
    let args = ["predict", &trace, "--device", "mi210", "--param", "n=1"];
    assert_refused(&args, "no kernel parameters");
}

#[test]
fn a_failed_run_leaves_files_as_they_were() {
    let folder = Scratch::new();
    let report = folder.file("report.html", "earlier");
    assert_refused(&["validate", "gone.csv", "--report", &report], "gone.csv");
    assert_eq!(std::fs::read_to_string(&report).unwrap(), "earlier");

    let nowhere = folder.path("gone/report.html");
    assert_refused(
        &["validate", "vcopy-mi100-channels", "--report", &nowhere],
        "cannot write",
    );
    // As in `validate --report *.csv`, where the shell makes the first trace the report.
    let trace = folder.file("trace.csv", "precious");
    assert_refused(&["validate", "--report", &trace], "ends in .html");
    assert_eq!(std::fs::read_to_string(&trace).unwrap(), "precious");
}

#[test]
fn a_file_in_the_wrong_place_is_told_its_right_one() {
    let folder = Scratch::new();
    let card = folder.file("card.toml", "format = 1\nextends = \"mi210\"\n");
    assert!(refusal(&["predict", &card]).contains("give it to --device"));
    let kernel = folder.file("kernel.txt", "format = 1\nname = \"mine\"\n");
    assert!(refusal(&["predict", &kernel]).contains("end its name in .toml"));
    let report = folder.path("missing/report.html");
    let message = refusal(&["validate", "radixsort-gtx260", "--report", &report]);
    assert!(message.contains("its folder does not exist"), "{message}");
}

#[test]
fn a_table_may_have_remarks_but_no_misspelt_parameter() {
    let folder = Scratch::new();
    let table = |column| folder.file("t.csv", format!("device,kernel,{column}\nmi210,fill,64\n"));
    assert!(text(&["predict", &table("Remarks")]).starts_with("fill on mi210"));
    assert!(refusal(&["predict", &table("nn")]).contains("no parameter `nn`"));
}

#[test]
fn an_output_that_is_also_an_input_is_refused_and_kept() {
    let folder = Scratch::new();
    let kernel = "format = 1\ngrid = 64\nbody = 'fma_f32 4'\n[parameters]\nn = { default = 1 }";
    let table = "device,kernel,n,time_ns\nmi210,k.toml,1,5000\n";
    let trace = profile(&[("k", 20_000)]);
    std::fs::create_dir(folder.path("run")).unwrap();
    let files = [
        ("k.toml", kernel),
        ("parent.toml", "format = 1\nextends = 'mi210'"),
        ("card.toml", "format = 1\nextends = 'parent.toml'"),
        ("card.html", "format = 1\nextends = 'mi210'"),
        ("times.svg", table),
        ("trace", &trace),
        (
            "case.toml",
            "format = 1\ndevice = 'mi210'\nrecording = 'trace'",
        ),
        ("run/results.csv", &trace),
        ("run/notes.txt", "The second attempt."),
        ("copy", include_str!("../../examples/hip/copy.s")),
    ];
    for (name, text) in files {
        folder.file(name, text);
    }
    std::fs::hard_link(folder.path("trace"), folder.path("hard.html")).unwrap();
    let mut commands = vec![
        "predict k.toml --device mi210 --engine sim --timeline ./run/../k.toml",
        "predict copy --device card.toml --engine sim --timeline parent.toml",
        "sweep k.toml --device mi210 --vary n=1,2 --measured times.svg --plot times.svg",
        "validate case.toml --report trace",
        "validate trace --device mi210 --with ./copy --report copy",
        "what-if trace --device mi210 --to card.html --report card.html",
        "calibrate times.svg -o k.toml",
        "calibrate times.svg --device card.toml -o card.toml",
        "calibrate run --device mi210 -o run/results.csv",
        "calibrate run --device mi210 -o run/notes.txt",
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("trace", folder.path("soft.html")).unwrap();
        commands.push("validate trace --device mi210 --report soft.html");
        commands.push("validate trace --device mi210 --report hard.html");
    }
    let run = |command: &str| {
        let mut run = wavecast(&command.split(' ').collect::<Vec<_>>());
        run.current_dir(folder.path("")).assert()
    };
    for command in commands {
        let refused = run(command).code(2).stdout("");
        let message = String::from_utf8_lossy(&refused.get_output().stderr);
        assert!(
            message.contains("one of the inputs"),
            "{command}: {message}"
        );
    }
    for (name, text) in files {
        assert_eq!(std::fs::read_to_string(folder.path(name)).unwrap(), text);
    }
    for _ in 0..2 {
        run("validate run --device mi210 --report run/report.html").success();
    }
}
