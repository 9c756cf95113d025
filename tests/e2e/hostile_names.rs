//! Users' text stays text.

use crate::support::{Scratch, column, json, profile, report, text, wavecast};

const NAMES: [&str; 3] = [
    "<script>alert(1)</script>",
    "=cmd()",
    "\u{1b}[2J\u{9b}0m\u{202e}red",
];

fn trace(folder: &Scratch) -> String {
    folder.file(
        "<img src=x>.csv",
        profile(&NAMES.map(|name| (name, 20_000))),
    )
}

fn assert_printable(text: &str) {
    assert!(!text.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{text:?}");
}

#[test]
fn json_keeps_them_as_they_are() {
    let folder = Scratch::new();
    let output = json(&["predict", &trace(&folder), "--device", "mi210"]);
    assert_eq!(column(&output, "kernel"), NAMES);
}

#[test]
fn tables_and_messages_spell_out_control_characters() {
    let folder = Scratch::new();
    let trace = trace(&folder);
    for command in ["predict", "validate"] {
        for kernel in ["", "red"] {
            let table = text(&[command, &trace, "--device", "mi210", "--kernel", kernel]);
            assert_printable(&table);
            assert!(table.contains("\\u{1b}[2J"), "{table}");
        }
    }
    let run = wavecast(&["predict", "copy", "--device", NAMES[2]])
        .assert()
        .code(2);
    assert_printable(&String::from_utf8_lossy(&run.get_output().stderr));
}

#[test]
fn csv_holds_no_formula() {
    let folder = Scratch::new();
    let csv = text(&["validate", &trace(&folder), "--device", "mi210", "--csv"]);
    assert_printable(&csv);
    assert!(csv.contains(",'=cmd(),"), "{csv}");
}

#[test]
fn the_report_and_its_charts_hold_no_markup_of_theirs() {
    let folder = Scratch::new();
    let page = report(&[&trace(&folder), "--device", "mi210"]);
    assert_printable(&page);
    assert!(!page.contains("<script") && !page.contains("<img"));
    assert!(
        page.contains("&#60;script&#62;"),
        "a table names the kernel"
    );
    assert!(page.contains("&lt;script&gt;"), "a chart names the kernel");
}
