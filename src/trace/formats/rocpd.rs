//! rocpd, the SQLite database that rocprofv3 writes.

use super::launches::Launches;
use super::values::{LongCell, LongCounters};
use crate::device::Card;
use crate::trace::ReadOptions;
use crate::trace::pass::Pass;
use crate::trace::roles::Role;
use crate::trace::source::Source;
use crate::trace::table::{Header, Row};
use crate::{Error, Result};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use tempfile::NamedTempFile;

/// A view is a query, which need never end or even yield a row. Reading a real file takes SQLite a
/// few steps for each of its bytes.
const MOST_STEPS_PER_BYTE: i32 = 1000;

/// The view of the counters, before schema 4 and from it on.
const COUNTER_VIEWS: [&str; 2] = ["counters_collection", "kernel_pmc_events"];

pub(in crate::trace) struct Database {
    name: Arc<str>,
    connection: Connection,
    views: Vec<String>,
    /// A real view has fewer rows than the file has bytes.
    max_rows: u64,
    /// SQLite reads only files, so a stream is copied to one.
    _copy: Option<NamedTempFile>,
}

impl Database {
    pub fn open(path: &Path, mut source: Source) -> Result<Self> {
        let name = source.name.clone();
        let mut spool = || {
            let mut copy = NamedTempFile::new()?;
            std::io::copy(&mut source.bytes, &mut copy).map(|_| copy)
        };
        let copy = (!source.is_plain_file).then(&mut spool).transpose();
        let copy = copy.map_err(|cause| Error::in_file(&*name, cause))?;
        let connect = || {
            let path = copy.as_ref().map_or(path, NamedTempFile::path);
            let mut connection = open_untouched(path)?;
            let views = texts(&connection, "SELECT lower(name) FROM sqlite_master")?;
            let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
            let bytes: i64 = connection.query_row(size, [], |row| row.get(0))?;
            let mut unspent = bytes;
            let is_spent = move || {
                unspent -= 1;
                unspent < 0
            };
            connection.progress_handler(MOST_STEPS_PER_BYTE, Some(is_spent))?;
            Ok((connection, views, bytes.unsigned_abs()))
        };
        let (connection, views, max_rows) = connect().map_err(|cause| unreadable(&name, &cause))?;
        Ok(Self {
            name,
            connection,
            views,
            max_rows,
            _copy: copy,
        })
    }

    /// Fails if it is some other database, such as the one that rocprof v1 leaves.
    pub fn check_is_rocpd(&self) -> Result<()> {
        if self.has("kernels") {
            return Ok(());
        }
        let cause = "an SQLite database, but not rocpd: it has no `kernels` view; \
                     if rocprof v1 wrote it, give the CSV file beside it";
        Err(Error::in_file(&*self.name, cause))
    }

    pub fn read(&self, options: &ReadOptions) -> Result<Vec<Pass>> {
        self.check_is_rocpd()?;
        let cards = self.cards()?;
        let kernels = self.header("kernels")?;
        let mut launches = Launches::new(&kernels);
        launches.blank.dispatch.source = self.name.clone();
        let counter_view = COUNTER_VIEWS.into_iter().find(|view| self.has(view));
        let counter_header = counter_view.map(|view| self.header(view)).transpose()?;
        // Dispatch ids repeat between the runs of a merged database.
        let run_columns = ["guid", "pid"].into_iter().find_map(|label| {
            kernels
                .find(label)
                .zip(counter_header.as_ref()?.find(label))
        });
        let (kernel_run, counter_run) = run_columns.unzip();
        let mut places = FxHashMap::default();
        self.for_each_row("kernels", |row| {
            let mut record = launches.record(row)?;
            let gpu = row.text(launches.columns.get(Role::Gpu));
            if let Some(card) = cards.get(gpu.as_ref()) {
                record.dispatch.card = Arc::clone(card);
            }
            let key = (row.text(kernel_run).into_owned(), record.dispatch.id);
            places.insert(key, launches.push(row, record));
            Ok(())
        })?;
        let mut passes = launches.finish();
        if let Some((view, header)) = counter_view.zip(counter_header.as_ref()) {
            let place = |row: &Row, id| {
                places
                    .get(&(row.text(counter_run).into_owned(), id))
                    .copied()
            };
            self.add_counters((view, header), &mut passes, place, options)?;
        }
        Ok(passes)
    }

    fn add_counters(
        &self,
        (view, header): (&str, &Header),
        passes: &mut [Pass],
        place: impl Fn(&Row, Option<u64>) -> Option<(usize, usize)>,
        options: &ReadOptions,
    ) -> Result<()> {
        let columns = [
            header.find("dispatch_id"),
            header.find_any(&["counter_name", "pmc_name"]),
            header.find_any(&["value", "pmc_value"]),
        ];
        let [Some(id), Some(name), Some(value)] = columns else {
            let cause = "needs the columns dispatch_id, counter_name and value";
            return Err(Error::in_file(&*header.file, cause));
        };
        let cell = LongCell {
            name,
            value,
            run: 0,
        };
        let mut counters: Vec<_> = passes.iter().map(|_| LongCounters::default()).collect();
        self.for_each_row(view, |row| match place(row, row.integer(id)?) {
            Some((pass, index)) => {
                counters[pass].add(row, cell, (&mut passes[pass], index), options)
            }
            None => Err(row.error_in(id, "is no dispatch of the view kernels")),
        })?;
        for (counters, pass) in counters.into_iter().zip(passes) {
            counters.store_in(pass);
        }
        Ok(())
    }

    /// Each GPU's card, by its absolute index.
    fn cards(&self) -> Result<FxHashMap<String, Arc<Card>>> {
        let mut cards = FxHashMap::default();
        if self.has("rocpd_info_agent") {
            self.for_each_row("rocpd_info_agent", |row| {
                let cell = |name| row.text(row.header().find(name));
                if cell("type").eq_ignore_ascii_case("gpu") {
                    let details = serde_json::from_str(&cell("extdata"));
                    let details: serde_json::Value = details.unwrap_or_default();
                    let cus = details["cu_count"]
                        .as_u64()
                        .and_then(|cus| cus.try_into().ok());
                    let card = Card::new(&cell("product_name"), &cell("name"), cus);
                    cards.insert(cell("absolute_index").into_owned(), Arc::new(card));
                }
                Ok(())
            })?;
        }
        Ok(cards)
    }

    fn has(&self, view: &str) -> bool {
        self.views.iter().any(|name| name == view)
    }

    fn header(&self, view: &str) -> Result<Header> {
        // Asked for in SQL, since `Statement::column_names` panics on a name that is not UTF-8.
        let query = format!("SELECT name FROM pragma_table_xinfo('{view}')");
        let names =
            texts(&self.connection, &query).map_err(|cause| unreadable(&self.name, &cause))?;
        let label = format!("{}, view {view}", self.name);
        Ok(Header::of_names(label.into(), names))
    }

    fn for_each_row(&self, view: &str, mut take: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let fault = |cause| unreadable(&self.name, &cause);
        let mut row = Row::new(self.header(view)?);
        let query = format!("SELECT * FROM {view}");
        let mut statement = self.connection.prepare(&query).map_err(fault)?;
        let width = statement.column_count();
        let mut rows = statement.query([]).map_err(fault)?;
        while let Some(found) = rows.next().map_err(fault)? {
            row.advance((0..width).map(|column| text(found.get_ref(column).ok())));
            if row.line() > self.max_rows {
                return Err(row.error("past the limit of one row for each byte of the file"));
            }
            take(&row)?;
        }
        Ok(())
    }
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
