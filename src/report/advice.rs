//! What would make a kernel faster.

use super::groups::label;
use super::table::Table;
use crate::study::group::Group;
use crate::study::{Advice, Row};
use std::io::{self, Write};
use std::path::Path;

const MOST_LINES: usize = 30;

pub(super) fn write(rows: &[Row], out: &mut dyn Write) -> io::Result<()> {
    if rows
        .iter()
        .all(|row| row.advice.as_deref().is_none_or(<[_]>::is_empty))
    {
        return Ok(());
    }
    let groups = Group::longest_first(rows);
    let each = groups
        .iter()
        .map(|group| group.typical)
        .flat_map(|Row { job, advice, .. }| {
            let name = if groups.len() > 1 {
                label(job)
            } else {
                String::new()
            };
            (advice.iter().flat_map(|all| all.iter())).map(move |one| (name.clone(), one))
        });
    let each = Vec::from_iter(each);
    writeln!(out, "\n{}", table(each.iter().take(MOST_LINES).cloned()))?;
    match each.len().saturating_sub(MOST_LINES) {
        0 => Ok(()),
        more => writeln!(out, "… and {more} more; --json has all advice"),
    }
}

/// Each with its kernel's name.
pub(super) fn table<'a>(advice: impl Iterator<Item = (String, &'a Advice)>) -> Table {
    let mut table = Table::new(&["kernel", ">gain", "where", "what would help"]);
    for (kernel, one) in advice {
        let file = (one.file.as_deref()).and_then(|file| Path::new(file).file_name());
        let place = (file.zip(one.line)).map(|(file, line)| format!("{}:{line}", file.display()));
        table.add([
            kernel,
            format!("{:.2}x", one.speedup),
            place.unwrap_or_default(),
            one.text.clone(),
        ]);
    }
    table.without_empty_columns()
}
