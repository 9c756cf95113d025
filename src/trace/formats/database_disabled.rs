//! Stands in for `database/` in a build without SQLite, where no database opens.

use crate::trace::{ReadOptions, pass::Pass, source::Source};
use crate::{Error, Result};
use std::path::Path;

pub(in crate::trace) enum Database {}

impl Database {
    pub fn open(_: &Path, source: Source) -> Result<Self> {
        let cause = "an SQLite database, but wavecast was built without the `rocpd` feature";
        Err(Error::in_file(&*source.name, cause))
    }

    pub fn check_is_trace(&self) -> Result<()> {
        match *self {}
    }

    pub fn is_analysis(&self) -> bool {
        match *self {}
    }

    pub fn read(&self, _: &ReadOptions) -> Result<Vec<Pass>> {
        match *self {}
    }
}
