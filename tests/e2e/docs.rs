//! Runs the commands of the manual, and checks the output that it shows of them.

use crate::support::{CACHE, Scratch, data};
use assert_cmd::Command;
use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Makes the folder like a clone, with a profile in it. Cargo and the script of the shipped
/// calibrations have checks of their own.
const PRELUDE: &str = r#"
    cargo() { :; }
    models/calibrate.sh() { :; }
    ln -s "$ROOT/examples" "$ROOT/tests" "$ROOT/validation" .
    wavecast inspect radixsort-gtx260 --csv > profile
"#;

fn words(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A page's commands as one script, and the lines of the `text` blocks that directly follow them.
fn script_and_output(page: &str) -> (String, Vec<String>) {
    let parts: Vec<_> = page.split("```").collect();
    let (mut script, mut shown) = (String::new(), Vec::new());
    for (index, block) in parts.iter().enumerate().skip(1).step_by(2) {
        let Some(commands) = block.strip_prefix("sh\n") else {
            continue;
        };
        script += commands;
        let next = parts
            .get(index + 2)
            .filter(|_| parts[index + 1].trim().is_empty());
        let output = next.and_then(|block| block.strip_prefix("text\n"));
        shown.extend(output.unwrap_or_default().lines().map(words));
    }
    (script, shown)
}

fn run_pages(wanted: impl Fn(&str) -> bool) {
    let manual = std::fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
    let pages = (manual.map(|entry| entry.unwrap().path()))
        .filter(|path| path.is_file())
        .chain(["README.md", "ARCHITECTURE.md"].map(|name| Path::new(ROOT).join(name)));
    let programs = Path::new(env!("CARGO_BIN_EXE_wavecast")).parent().unwrap();
    let mut commands = 0;
    for page in pages {
        let (script, shown) = script_and_output(&std::fs::read_to_string(&page).unwrap());
        if !wanted(&script) {
            continue;
        }
        commands += script.matches("wavecast ").count();
        let scratch = Scratch::new();
        let run = Command::new("bash")
            .args(["-ec", &format!("PATH=$PROGRAMS:$PATH{PRELUDE}{script}")])
            .envs([("ROOT", Path::new(ROOT)), ("PROGRAMS", programs)])
            .env("WAVECAST_CACHE", CACHE)
            .current_dir(scratch.path(""))
            .assert()
            .append_context("page", page.display().to_string())
            .success();
        let printed = String::from_utf8_lossy(&run.get_output().stdout);
        let printed: Vec<_> = printed.lines().map(words).collect();
        for line in shown
            .iter()
            .filter(|line| !["", "..."].contains(&line.as_str()))
        {
            assert!(printed.contains(line), "{} shows `{line}`", page.display());
        }
    }
    assert!(commands > 0);
}

fn needs_more(script: &str) -> bool {
    script.contains("$WAVECAST_DATA")
        || ["hipcc ", ".hip", "examples/tune"]
            .iter()
            .any(|part| script.contains(part))
}

#[test]
fn the_commands_run_and_print_what_is_shown() {
    run_pages(|script| !needs_more(script));
}

#[test]
#[ignore = "needs WAVECAST_DATA and hipcc"]
fn so_do_those_that_need_recordings_or_a_compiler() {
    assert!(Path::new(&data("apps")).is_dir());
    run_pages(needs_more);
}
