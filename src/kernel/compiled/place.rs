//! The lines by which warnings and assumptions name instructions.

use crate::Result;
use crate::kernel::expr::Names;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// A line of the file that the user has given, or of one of its headers.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The header's name, without its folder.
    pub header: Option<Arc<str>>,
    pub line: u64,
}

impl Place {
    pub fn of_line(line: u64) -> Self {
        Self { header: None, line }
    }

    /// A line of a file that the compiler has read for `source`.
    pub fn in_file(file: &str, line: u64, source: &Path) -> Self {
        let name = Path::new(file)
            .file_name()
            .filter(|&name| Some(name) != source.file_name());
        Self {
            header: name.map(|name| name.to_string_lossy().into()),
            line,
        }
    }

    /// From `LINE` or `HEADER:LINE`.
    pub(super) fn parse(text: &str, source: &Path, names: &Names) -> Result<Self> {
        let (file, line) = text.rsplit_once(':').unwrap_or(("", text));
        Ok(Self::in_file(
            file,
            names.within(line, 1..=i64::MAX)? as u64,
            source,
        ))
    }

    /// Whether the user can mean `other` by it. A header's name may be left out.
    pub fn covers(&self, other: &Self) -> bool {
        self.line == other.line && (self.header.is_none() || self.header == other.header)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.header {
            Some(header) => write!(out, "{header}:{}", self.line),
            None => self.line.fmt(out),
        }
    }
}
