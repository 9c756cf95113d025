//! Profilers' SQLite databases, told apart by their tables.

mod rocpd;
mod rpd;
mod sqlite;

use crate::trace::ReadOptions;
use crate::trace::binaries::READABLE;
use crate::trace::pass::Pass;
use crate::trace::source::Source;
use crate::{Error, Result};
use sqlite::Sqlite;
use std::path::Path;

const ANALYSIS: &str = "an analysis database of rocprof-compute, which is not read; give the \
    workload's folder that `rocprof-compute profile` wrote, such as workloads/app";
const FIRST_GENERATION: &str = "a database of rocprof v1, which is not read; give the CSV file \
    that the same run wrote beside it";

pub(in crate::trace) struct Database(Sqlite);

enum Schema {
    Rocpd,
    Rpd,
}

impl Database {
    pub fn open(path: &Path, source: Source) -> Result<Self> {
        Sqlite::open(path, source).map(Self)
    }

    /// Fails, saying what it is instead, unless its kernels can be read.
    pub fn check_is_trace(&self) -> Result<()> {
        self.schema().map(drop)
    }

    /// Whether it holds what rocprof-compute made of a profile.
    pub fn is_analysis(&self) -> bool {
        self.0.has("compute_workload") || self.0.has("compute_dispatch")
    }

    pub fn read(&self, options: &ReadOptions) -> Result<Vec<Pass>> {
        match self.schema()? {
            Schema::Rocpd => rocpd::read(&self.0, options),
            Schema::Rpd => rpd::read(&self.0),
        }
    }

    /// The tables of both schemas start with `rocpd_`, and some have the same names.
    fn schema(&self) -> Result<Schema> {
        let has = |table| self.0.has(table);
        let cause = if has("rocpd_op") && !has("rocpd_kernel_dispatch") {
            return Ok(Schema::Rpd);
        } else if self.is_analysis() {
            ANALYSIS.to_owned()
        } else if has("kernels") {
            return Ok(Schema::Rocpd);
        } else if ["a", "kern", "ops", "hip", "hsa"].into_iter().any(has) {
            FIRST_GENERATION.to_owned()
        } else {
            format!("an SQLite database with no `kernels` view or `rocpd_op` table; {READABLE}")
        };
        Err(Error::in_file(&*self.0.name, cause))
    }
}
