//! JSON rows as CSV, with nested fields named by dots.

use super::flatten::flatten;
use super::{batches, plain};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Serialize;
use serde_json::Value;
use std::io::{self, Write};

pub(super) type Columns = IndexSet<String, FxBuildHasher>;

/// Reads the rows twice: once for the columns, which differ from row to row, and once to write.
#[cfg(any(test, feature = "charts"))]
pub(super) fn write<Rows: Iterator<Item: Serialize + Sync>>(
    rows: impl Fn() -> Rows,
    out: &mut dyn Write,
) -> io::Result<()> {
    let columns = columns(rows())?;
    write_header(&columns, out)?;
    write_rows(rows(), &columns, out)
}

pub(super) fn write_header(columns: &Columns, out: &mut dyn Write) -> io::Result<()> {
    if columns.is_empty() {
        return Ok(());
    }
    let mut header = csv::Writer::from_writer(Vec::new());
    header.write_record(columns.iter().map(|column| as_text(column)))?;
    out.write_all(&finish(header)?)
}

pub(super) fn write_rows(
    rows: impl Iterator<Item: Serialize + Sync>,
    columns: &Columns,
    out: &mut dyn Write,
) -> io::Result<()> {
    let make = |batch: &[_]| lines(batch, columns);
    batches::convert(rows, make, |lines| out.write_all(&lines?))
}

pub(super) fn columns(rows: impl Iterator<Item: Serialize + Sync>) -> io::Result<Columns> {
    let names_in = |batch: &[_]| {
        let mut names = Columns::default();
        for row in batch {
            flatten(row, |name, _| {
                if !names.contains(name) {
                    names.insert(name.to_owned());
                }
            })?;
        }
        io::Result::Ok(names)
    };
    let mut columns = Columns::default();
    batches::convert(rows, names_in, |names| {
        names.map(|names| columns.extend(names))
    })?;
    // An object that is `null` in some row has the columns of its fields, and none of its own.
    let objects: FxHashSet<String> = (columns.iter())
        .flat_map(|name| name.match_indices('.').map(|(dot, _)| name[..dot].into()))
        .collect();
    columns.retain(|column| !objects.contains(column));
    Ok(columns)
}

fn lines(rows: &[impl Serialize], columns: &Columns) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let (mut values, mut cell) = (vec![Value::Null; columns.len()], Vec::new());
    for row in rows {
        flatten(row, |name, value| {
            if let Some(column) = columns.get_index_of(name) {
                values[column] = value;
            }
        })?;
        for value in &mut values {
            cell.clear();
            write_cell(&value.take(), &mut cell)?;
            writer.write_field(&cell)?;
        }
        writer.write_record(None::<&[u8]>)?;
    }
    finish(writer)
}

fn finish(writer: csv::Writer<Vec<u8>>) -> io::Result<Vec<u8>> {
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

fn write_cell(value: &Value, cell: &mut Vec<u8>) -> io::Result<()> {
    match value {
        Value::Null => {}
        Value::String(text) => cell.extend(as_text(text).bytes()),
        Value::Array(items) => {
            for (place, item) in items.iter().enumerate() {
                cell.extend(if place == 0 { "" } else { "; " }.bytes());
                write_cell(item, cell)?;
            }
        }
        other => serde_json::to_writer(cell, other)?,
    }
    Ok(())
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
        write(|| rows.iter(), &mut out).unwrap();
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
    fn a_field_after_a_nested_object_has_its_own_name() {
        let row = json!({"a": {"b": {"c": 1}, "d": {}, "e": true}, "f": "x,y"});
        assert_eq!(csv(&[row]), "a.b.c,a.e,f\n1,true,\"x,y\"\n");
    }

    #[test]
    fn a_column_of_the_last_row_alone_is_kept() {
        let mut rows = vec![json!({"a": 1}); 999];
        rows.push(json!({"b": 2}));
        assert_eq!(csv(&rows), format!("a,b\n{},2\n", "1,\n".repeat(999)));
    }

    #[test]
    fn text_is_never_a_formula() {
        assert_eq!(csv(&[json!({"kernel": "=cmd()"})]), "kernel\n'=cmd()\n");
    }
}
