//! Files as people save them give the clean file's result.

use super::samples::*;
use super::*;

/// Writes a table again, with another separator and with each row's cells edited.
fn rewrite(text: &str, separator: u8, edit: impl Fn(usize, &mut Vec<String>)) -> String {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(text.as_bytes());
    let mut writer = csv::WriterBuilder::new()
        .delimiter(separator)
        .from_writer(Vec::new());
    for (index, row) in reader.records().enumerate() {
        let mut cells = row.unwrap().iter().map(str::to_owned).collect();
        edit(index, &mut cells);
        writer.write_record(cells).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn numbered(text: &str) -> String {
    let lines = text.lines().zip(1..);
    lines
        .map(|(line, number)| format!("{number}\t{line}\n"))
        .collect()
}

#[track_caller]
fn assert_same(clean: &str, saved: impl AsRef<[u8]>) {
    let (trace, text) = (read(&saved), String::from_utf8_lossy(saved.as_ref()));
    assert_eq!(outline(&trace), outline(&read(clean)), "{text}");
    assert_warnings(&trace, &[]);
}

#[test]
fn encodings_line_ends_and_titles_change_nothing() {
    for clean in TABLES {
        let utf16 = format!("\u{feff}{clean}");
        assert_same(
            clean,
            Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)),
        );
        assert_same(clean, format!("\u{feff}{}", clean.replace('\n', "\r\n")));
        assert_same(clean, clean.replace('\n', "\r"));
        assert_same(clean, clean.replace('\n', "\n\n,,,\n"));
        assert_same(clean, clean.trim_end());
        assert_same(clean, format!("Run 3, on the cluster\n\n{clean}"));
        assert_same(clean, format!("```csv\n{clean}```\n"));
        assert_same(clean, gzip(clean));
    }
}

#[test]
fn separators_case_and_column_order_change_nothing() {
    for clean in [V1, V2, V3_KERNELS, V3_COUNTERS, COMPUTE_LONG] {
        let lower_case_header = |index, cells: &mut Vec<String>| {
            if index == 0 {
                cells
                    .iter_mut()
                    .for_each(|name| name.make_ascii_lowercase());
            }
        };
        let pandas_index = |index: usize, cells: &mut Vec<String>| {
            cells.insert(
                0,
                index
                    .checked_sub(1)
                    .map_or(String::new(), |row| row.to_string()),
            );
        };
        assert_same(clean, rewrite(clean, b';', lower_case_header));
        assert_same(clean, rewrite(clean, b'\t', |_, cells| cells.reverse()));
        assert_same(clean, rewrite(clean, b',', pandas_index));
        assert_same(
            clean,
            rewrite(clean, b',', |_, cells| cells.push(String::new())),
        );
    }
}

#[test]
fn a_paste_from_a_web_page_changes_nothing() {
    let tabs = rewrite(V1, b'\t', |_, _| ());
    assert_same(V1, format!("repo/results.csv\n\n{}", numbered(&tabs)));
    assert_same(V1, numbered(V1));
    assert_same(V1, tabs.replace(' ', "\u{a0}"));
}

#[test]
fn a_second_view_of_the_table_is_read_once() {
    let blamed: String = V1
        .lines()
        .map(|line| format!("a commit\t\t`{line}`\n"))
        .collect();
    let trace = read(format!("{V1}{blamed}"));
    assert_eq!(outline(&trace), outline(&read(V1)));
    assert_warnings(&trace, &["a second time"]);
}

#[test]
fn files_that_were_concatenated_keep_all_their_rows() {
    let trace = read(format!("{V1}{}", V1.replace(",71,71,", ",72,72,")));
    assert_eq!(trace.dispatches.len(), 4);
}

#[test]
fn names_keep_their_commas_and_quotes() {
    assert_same(V1, V1.replace('"', ""));
    for written in [r#""tag<""a,b"">(int)""#, r#""tag<"a,b">(int)""#] {
        let trace = read(V1.replace("fill.kd", written));
        assert_eq!(
            trace.dispatches[1].kernel.as_deref(),
            Some(r#"tag<"a,b">(int)"#)
        );
    }
}

#[test]
fn a_column_of_remarks_is_no_counter() {
    let remarked = OPENCL.replace("instructions", "instructions,Remarks");
    assert_same(OPENCL, remarked.replace(",700", ",700,checked"));
}

#[test]
fn decimal_commas_are_read_unless_they_could_mark_thousands() {
    let semicolons = rewrite(V1, b';', |_, _| ());
    assert_same(
        V1,
        semicolons.replace("16.5", "16,5").replace("0.25", "0,25"),
    );
    assert_refused(
        semicolons.replace("16.5", "16,500"),
        ":2: FETCH_SIZE `16,500` is ambiguous",
    );
    assert_refused(
        semicolons.replace("4096", "1.048.576"),
        "thousands separators",
    );
}

#[test]
fn a_stray_latin_1_byte_changes_nothing_outside_a_number() {
    let latin = |text: String| Vec::from_iter(text.chars().map(|letter| letter as u8));
    assert_same(V1, latin(format!("# 5 µs, by José\n{V1}# café\n")));
    assert_same(V1, latin(V1.replace("0x7f10", "é")));
    assert_same(PRINTED, latin(PRINTED.replace("PASSED!", "25 °C")));
    let json = r#"{"é": "é", "traceEvents": [{"cat": "kernel", "name": "k", "dur": 2, "args": {"é": "é"}}]}"#;
    assert_same(json, latin(json.into()));
    assert_refused(latin(V1.replace("4096", "4\u{a0}096")), ":2: grd");
}

#[test]
fn a_cut_in_the_last_cell_is_noticed_and_a_missing_line_end_is_not() {
    let profile = |rows: &str| format!("KernelName,grd,WRITE_SIZE\n{rows}");
    let tables = [
        (profile("a,64,131072\nb,64,8\na,64,130072"), 6),
        (profile("a,64,131072\nb,64,262144"), 6),
        (profile("a,64,64.000000\nb,64,2.000000"), 8),
        (profile("a,64,1.25e6\na,64,1.5e6"), 2),
    ];
    for (whole, digits) in tables {
        assert_same(&format!("{whole}\n"), &whole);
        let line = whole.lines().count();
        for cut in (1..=digits).map(|lost| &whole[..whole.len() - lost]) {
            let said =
                try_read(cut).map_or_else(|fault| fault.to_string(), |t| t.warnings.concat());
            assert!(said.contains(&format!(":{line}: ")), "{cut}");
        }
    }
    let idle = |end: &str| {
        read(format!(
            "KernelName,SQ_INSTS,WRITE_SIZE\na,1,0\na,1,500\na,1,{end}"
        ))
    };
    assert_warnings(&idle(""), &["may be truncated"]);
    assert_warnings(&idle("0"), &[]);
    for rows in [
        "a,64,12000\na,64,9000",
        "a,64,131072\nb,64,8\nc,64,9",
        "a,64,131072\nb,64,8\na,64,131072\nb,64,8",
        "a,64,16.5\na,64,20",
        "a,64,16.5\na,64,0.25",
        "a,64,500\na,64,\na,64,",
        "a,64,500\na,64,\"5\"",
    ] {
        assert_same(&profile(&format!("{rows}\n")), profile(rows));
    }
}
