//! What would make a kernel faster.

use super::groups::label;
use super::table::Table;
use crate::study::Row;
use crate::study::group::Group;
use std::io::{self, Write};
use std::path::Path;

pub(super) fn write(rows: &[Row], out: &mut dyn Write) -> io::Result<()> {
    if rows
        .iter()
        .all(|row| row.advice.as_deref().is_none_or(<[_]>::is_empty))
    {
        return Ok(());
    }
    let groups = Group::longest_first(rows);
    let mut table = Table::new(&["kernel", ">gain", "where", "what would help"]);
    for Row { job, advice, .. } in groups.iter().map(|group| group.typical) {
        for one in advice.iter().flat_map(|all| all.iter()) {
            let file = one
                .file
                .as_deref()
                .and_then(|file| Path::new(file).file_name());
            let place = file
                .zip(one.line)
                .map(|(file, line)| format!("{}:{line}", file.display()));
            table.add([
                if groups.len() > 1 {
                    label(job)
                } else {
                    String::new()
                },
                format!("{:.2}x", one.speedup),
                place.unwrap_or_default(),
                one.text.clone(),
            ]);
        }
    }
    writeln!(out, "\n{}", table.without_empty_columns())
}
