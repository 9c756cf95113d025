//! JSON rows as CSV, with nested fields named by dots.

use super::plain;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Serialize;
use serde_json::Value;
use std::io::{self, Write};

/// Reads the rows twice: once for the columns, which differ from row to row, and once to write.
pub(super) fn write_csv<Rows: Iterator<Item: Serialize>>(
    rows: impl Fn() -> Rows,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut columns = IndexSet::<String, FxBuildHasher>::default();
    for row in rows() {
        flatten(
            &mut String::new(),
            &serde_json::to_value(row)?,
            &mut |name, _| {
                if !columns.contains(name) {
                    columns.insert(name.to_owned());
                }
            },
        );
    }
    // An object that is `null` in some row has the columns of its fields, and none of its own.
    let objects: FxHashSet<String> = (columns.iter())
        .flat_map(|column| {
            column
                .match_indices('.')
                .map(|(dot, _)| column[..dot].to_owned())
        })
        .collect();
    columns.retain(|column| !objects.contains(column));
    let mut writer = csv::Writer::from_writer(out);
    let mut write = |cells: &[String]| {
        writer
            .write_record(cells)
            .map_err(|fault| match fault.into_kind() {
                // Kept as it is, so that a closed pipe is still known as one.
                csv::ErrorKind::Io(fault) => fault,
                other => io::Error::other(format!("{other:?}")),
            })
    };
    let mut cells: Vec<_> = columns.iter().map(|column| as_text(column)).collect();
    write(&cells)?;
    for row in rows() {
        cells.iter_mut().for_each(String::clear);
        flatten(
            &mut String::new(),
            &serde_json::to_value(row)?,
            &mut |name, value| {
                if let Some(column) = columns.get_index_of(name) {
                    cells[column] = cell(value);
                }
            },
        );
        write(&cells)?;
    }
    writer.flush()
}

/// Visits each value that is no object, with its dotted name.
fn flatten(name: &mut String, value: &Value, visit: &mut impl FnMut(&str, &Value)) {
    let Value::Object(fields) = value else {
        return visit(name, value);
    };
    let length = name.len();
    for (field, value) in fields {
        name.extend([if length == 0 { "" } else { "." }, field]);
        flatten(name, value, visit);
        name.truncate(length);
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => as_text(text),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join("; "),
        other => other.to_string(),
    }
}

/// Keeps a spreadsheet from taking text for a formula.
fn as_text(text: &str) -> String {
    let guard = if text
        .trim_start_matches(' ')
        .starts_with(['=', '+', '-', '@'])
    {
        "'"
    } else {
        ""
    };
    format!("{guard}{}", plain(text))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn csv(rows: &[Value]) -> String {
        let mut out = Vec::new();
        write_csv(|| rows.iter(), &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn columns_are_the_union_of_the_rows_fields() {
        let rows = [
            json!({"a": 1, "b": null}),
            json!({"a": -2.5, "b": {"x": ["p", "q"]}}),
        ];
        assert_eq!(csv(&rows), "a,b.x\n1,\n-2.5,p; q\n");
    }

    #[test]
    fn text_is_never_a_formula() {
        assert_eq!(csv(&[json!({"kernel": "=cmd()"})]), "kernel\n'=cmd()\n");
    }
}
