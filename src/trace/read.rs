//! Reading a trace from a file, a folder or standard input.

use super::dispatch::Allocation;
use super::formats::{self, Database, Format};
use super::pass::{Pass, Record};
use super::source::{Content, Source, is_stdin};
use super::table::Table;
use super::{ReadOptions, Trace, folder, ranks, warnings};
use crate::files::check_input;
use crate::{Error, Result};
use std::path::Path;

impl Trace {
    /// Reads what a profiler wrote: a file, a gzipped file, a folder, or standard input for `-`.
    ///
    /// # Errors
    /// If it cannot be read, holds no kernel dispatches, has a malformed row or is past a limit.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path, &ReadOptions::default())
    }

    /// As [`Trace::read`], with a choice of counters and a report of progress.
    ///
    /// # Errors
    /// As [`Trace::read`].
    pub fn read_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Recording::read(path.as_ref(), options)?.into_trace()
    }

    /// Reads a table in the layout that `inspect` prints, and known to need no warnings.
    pub(crate) fn of_inspected(mut table: Table, options: &ReadOptions) -> Result<Self> {
        let records = formats::read_inspected(&mut table, options)?;
        let mut dispatches: Vec<_> = records.into_iter().map(|record| record.dispatch).collect();
        Allocation::mark_ignored_pool(&mut dispatches);
        Ok(Self {
            dispatches,
            warnings: Vec::new(),
            unread_files: 0,
        })
    }

    fn new(records: Vec<Record>, file: Option<&str>, mut warnings: Vec<String>) -> Self {
        warnings.extend(warnings::find(&records, file));
        let mut dispatches: Vec<_> = records.into_iter().map(|record| record.dispatch).collect();
        dispatches.shrink_to_fit();
        Allocation::mark_ignored_pool(&mut dispatches);
        Self {
            dispatches,
            warnings,
            unread_files: 0,
        }
    }
}

/// What a path turns out to hold. Standard input can be opened only once, so this is decided from
/// the header as it is read.
pub(crate) enum Recording {
    Trace(Trace),
    /// A table with a `kernel` column, its rows not yet read.
    Measurements(Box<Table>),
}

impl Recording {
    pub fn into_trace(self) -> Result<Trace> {
        match self {
            Self::Trace(trace) => Ok(trace),
            Self::Measurements(table) => Err(formats::not_a_trace(table.header())),
        }
    }

    pub fn read(path: &Path, options: &ReadOptions) -> Result<Self> {
        let mut warnings = Vec::new();
        if !is_stdin(path) && path.is_dir() {
            check_input(path)?;
            let (passes, unread_files) = folder::read(path, options, &mut warnings)?;
            let records = ranks::assemble(path, passes, &mut warnings);
            return Ok(Self::Trace(Trace {
                unread_files,
                ..Trace::new(records, None, warnings)
            }));
        }
        let size = path.metadata().map_or(0, |metadata| metadata.len());
        let source = Source::open(path, options.progress_from(0, size))?;
        let name = source.name.clone();
        let records = if source.content == Content::Database {
            let passes = Database::open(path, source)?.read(options)?;
            assemble_file(path, passes, &mut warnings)
        } else if source.content == Content::Json {
            let passes = formats::read_json(source, options)??;
            ranks::assemble(path, passes, &mut warnings)
        } else if source.content == Content::Text && formats::is_printed(&source) {
            assemble_file(path, formats::read_printed(source, options)?, &mut warnings)
        } else {
            let mut table = Table::of_source(source)?;
            let records = match Format::of(table.header())? {
                Format::Measurements => return Ok(Self::Measurements(Box::new(table))),
                Format::Inspected => formats::read_inspected(&mut table, options)?,
                format => {
                    let passes = formats::read_passes(&mut table, format, options)?;
                    assemble_file(path, passes, &mut warnings)
                }
            };
            warnings.extend(table.warning());
            records
        };
        if records.is_empty() {
            return Err(Error::in_file(&*name, "holds no kernel dispatches"));
        }
        Ok(Self::Trace(Trace::new(records, Some(&name), warnings)))
    }
}

fn assemble_file(path: &Path, mut passes: Vec<Pass>, warnings: &mut Vec<String>) -> Vec<Record> {
    if !is_stdin(path) {
        let descriptions = folder::descriptions_beside(path);
        folder::set_cards(path, &descriptions, &mut passes, warnings);
    }
    ranks::assemble(path, passes, warnings)
}
