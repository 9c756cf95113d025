//! JSON rows as CSV, with nested fields named by dots.

use super::plain;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;
use std::io::{self, Write};

/// Reads the rows twice: once for the columns, which differ from row to row, and once to write.
pub(super) fn write_csv<Rows: Iterator<Item: Serialize>>(
    rows: impl Fn() -> Rows,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut columns = IndexSet::new();
    for row in rows() {
        columns.extend(cells(row)?.into_keys());
    }
    // An object that is `null` in some row has the columns of its fields, and none of its own.
    let objects: IndexSet<String> = (columns.iter())
        .filter_map(|column| Some(column.split_once('.')?.0.to_owned()))
        .collect();
    columns.retain(|column| !objects.contains(column));
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(columns.iter().map(|column| as_text(column)))?;
    for row in rows() {
        let cells = cells(row)?;
        let cell = |column| cells.get(column).map_or("", String::as_str);
        writer.write_record(columns.iter().map(cell))?;
    }
    writer.flush()
}

fn cells(row: impl Serialize) -> io::Result<IndexMap<String, String>> {
    let mut cells = IndexMap::new();
    flatten(String::new(), serde_json::to_value(row)?, &mut cells);
    Ok(cells)
}

fn flatten(name: String, value: Value, cells: &mut IndexMap<String, String>) {
    let Value::Object(fields) = value else {
        cells.insert(name, cell(&value));
        return;
    };
    for (field, value) in fields {
        let name = if name.is_empty() {
            field
        } else {
            format!("{name}.{field}")
        };
        flatten(name, value, cells);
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
    let guard = if text.starts_with(['=', '+', '-', '@']) {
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
