//! An SQLite file, read as rows and left as it was.

use crate::trace::source::Source;
use crate::trace::table::{Header, Row};
use crate::{Error, Result};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;
use tempfile::{NamedTempFile, TempPath};

/// A view is a query, which need never end or even yield a row. Reading a real file takes SQLite a
/// few steps for each of its bytes.
const MOST_STEPS_PER_BYTE: i32 = 1000;

/// Where the header says whether there is a log, and what it says where there is none.
const WITHOUT_LOG: (u64, [u8; 2]) = (18, [1, 1]);

pub(super) struct Sqlite {
    pub name: Arc<str>,
    connection: Connection,
    views: Vec<String>,
    /// A real view has fewer rows than the file has bytes.
    max_rows: u64,
    /// The copy of a stream, on a system where an open file must keep its name.
    _copy: Option<TempPath>,
}

impl Sqlite {
    pub fn open(path: &Path, mut source: Source) -> Result<Self> {
        let name = source.name;
        let (mut connection, copy) = match source.is_plain_file {
            true => (
                open_untouched(path).map_err(|cause| unreadable(&name, &cause))?,
                None,
            ),
            false => open_copy(&mut source.bytes).map_err(|cause| Error::in_file(&*name, cause))?,
        };
        let mut survey = || {
            let views = texts(&connection, "SELECT lower(name) FROM sqlite_master")?;
            let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
            let bytes: i64 = connection.query_row(size, [], |row| row.get(0))?;
            let mut unspent = bytes;
            let is_spent = move || {
                unspent -= 1;
                unspent < 0
            };
            connection.progress_handler(MOST_STEPS_PER_BYTE, Some(is_spent))?;
            Ok((views, bytes.unsigned_abs()))
        };
        let (views, max_rows) = survey().map_err(|cause| unreadable(&name, &cause))?;
        Ok(Self {
            name,
            connection,
            views,
            max_rows,
            _copy: copy,
        })
    }

    pub fn has(&self, view: &str) -> bool {
        self.views.iter().any(|name| name == view)
    }

    pub fn header(&self, view: &str) -> Result<Header> {
        // Asked for in SQL, since `Statement::column_names` panics on a name that is not UTF-8.
        let query = format!("SELECT name FROM pragma_table_xinfo('{view}')");
        let names =
            texts(&self.connection, &query).map_err(|cause| unreadable(&self.name, &cause))?;
        let label = format!("{}, view {view}", self.name);
        Ok(Header::of_names(label.into(), names))
    }

    /// A subquery for these columns of a table, with `NULL` for those that this release lacks.
    pub fn selection(&self, table: &str, columns: &str) -> Result<String> {
        let header = self.header(table)?;
        let column = |name| match header
            .columns()
            .any(|(_, own)| own.eq_ignore_ascii_case(name))
        {
            true => format!("[{name}]"),
            false => format!("NULL AS [{name}]"),
        };
        let columns = Vec::from_iter(columns.split(' ').map(column)).join(", ");
        Ok(match self.has(table) {
            true => format!("(SELECT {columns} FROM {table})"),
            false => format!("(SELECT {columns})"),
        })
    }

    pub fn for_each_row(&self, view: &str, take: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        self.for_each_result(&format!("SELECT * FROM {view}"), self.header(view)?, take)
    }

    pub fn for_each_result(
        &self,
        query: &str,
        header: Header,
        mut take: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let fault = |cause| unreadable(&self.name, &cause);
        let mut row = Row::new(header);
        let mut statement = self.connection.prepare(query).map_err(fault)?;
        let width = statement.column_count();
        let mut rows = statement.query([]).map_err(fault)?;
        while let Some(found) = rows.next().map_err(fault)? {
            let cells = (0..width).map(|column| text(found.get_ref(column).ok()));
            row.move_to(row.line() + 1, cells);
            if row.line() > self.max_rows {
                return Err(row.error("past the limit of one row for each byte of the file"));
            }
            take(&row)?;
        }
        Ok(())
    }
}

/// SQLite reads only files, so a stream is copied to one. That is opened and loses its name while it
/// is still empty, so that nothing is left however the process ends.
fn open_copy(bytes: &mut dyn Read) -> io::Result<(Connection, Option<TempPath>)> {
    let (mut copy, path) = NamedTempFile::new()?.into_parts();
    let connection = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY);
    let path = cfg!(not(unix)).then_some(path);
    io::copy(bytes, &mut copy)?;
    copy.seek(SeekFrom::Start(WITHOUT_LOG.0))?;
    copy.write_all(&WITHOUT_LOG.1)?;
    Ok((connection.map_err(io::Error::other)?, path))
}

/// Even to read a database in WAL mode SQLite makes two files beside it, unless it is told that the
/// database cannot change. That holds where no log is there already.
fn open_untouched(path: &Path) -> rusqlite::Result<Connection> {
    let has_log = ["-wal", "-journal"].into_iter().any(|ending| {
        let log = OsString::from_iter([path.as_os_str(), ending.as_ref()]);
        Path::new(&log).exists()
    });
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    let escaped: String = bytes.map(|byte| format!("%{byte:02x}")).collect();
    Connection::open_with_flags(
        format!("file:{escaped}?immutable={}", !has_log),
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
    )
}

fn texts(connection: &Connection, query: &str) -> rusqlite::Result<Vec<String>> {
    let mut statement = connection.prepare(query)?;
    statement.query_map([], |row| row.get(0))?.collect()
}

fn text(value: Option<ValueRef<'_>>) -> Cow<'_, str> {
    match value {
        Some(ValueRef::Integer(number)) => number.to_string().into(),
        Some(ValueRef::Real(number)) => number.to_string().into(),
        Some(ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => String::from_utf8_lossy(bytes),
        Some(ValueRef::Null) | None => "".into(),
    }
}

fn unreadable(file: &str, cause: &rusqlite::Error) -> Error {
    let cause = match cause.sqlite_error_code() {
        Some(ErrorCode::OperationInterrupted) => format!(
            "its views run past the limit of {MOST_STEPS_PER_BYTE} steps for each byte of the file"
        ),
        _ => cause.to_string(),
    };
    Error::in_file(file, format!("cannot read the database: {cause}"))
}
