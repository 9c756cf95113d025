//! The readers, on small files written here in each profiler's layout.

mod foreign;
mod formats;
mod joining;
mod limits;
mod mutation;
mod plan;
mod printed;
mod recordings;
mod rpd;
mod samples;
mod saved;
mod warnings;

use super::{Dispatch, Trace};
use crate::Result;
use flate2::{Compression, write::GzEncoder};
use std::io::Write;
use tempfile::TempDir;

fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (name, contents) in files {
        let path = root.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }
    root
}

fn read_folder(files: &[(&str, impl AsRef<[u8]>)]) -> Trace {
    Trace::read(folder(files).path()).unwrap()
}

fn try_read(contents: impl AsRef<[u8]>) -> Result<Trace> {
    Trace::read(folder(&[("trace.csv", contents)]).path().join("trace.csv"))
}

fn read(contents: impl AsRef<[u8]>) -> Trace {
    try_read(contents).unwrap()
}

#[track_caller]
fn assert_refused(contents: impl AsRef<[u8]>, cause: &str) {
    let message = try_read(contents).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

/// Checks that there is a warning for each of `causes`, in order, and no other.
#[track_caller]
fn assert_warnings(trace: &Trace, causes: &[&str]) {
    let mut pairs = trace.warnings.iter().zip(causes);
    let all_match = pairs.all(|(warning, cause)| warning.contains(cause));
    assert!(
        all_match && trace.warnings.len() == causes.len(),
        "{:#?}",
        trace.warnings
    );
}

fn gzip(contents: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(contents.as_ref()).unwrap();
    packer.finish().unwrap()
}

fn column<'a, T>(trace: &'a Trace, field: impl Fn(&'a Dispatch) -> Option<T>) -> Vec<Option<T>> {
    trace.dispatches.iter().map(field).collect()
}

fn times(trace: &Trace) -> Vec<Option<f64>> {
    column(trace, |dispatch| dispatch.measured.map(|time| time.0))
}

fn counter(trace: &Trace, name: &str) -> Vec<Option<f64>> {
    column(trace, |dispatch| dispatch.counters.get(name))
}

/// A line for each dispatch: `gpu id kernel grid/workgroup time counters`, with `?` for a gap.
fn outline(trace: &Trace) -> Vec<String> {
    fn shown(value: Option<impl ToString>) -> String {
        value.map_or("?".to_owned(), |value| value.to_string())
    }
    let line = |dispatch: &Dispatch| {
        let counters = dispatch.counters.iter();
        let mut counters: Vec<_> = counters.map(|(name, n)| format!(" {name}={n}")).collect();
        counters.sort();
        format!(
            "{} {} {} {}/{} {}{}",
            shown(dispatch.gpu.as_ref()),
            shown(dispatch.id),
            shown(dispatch.kernel.as_ref()),
            shown(dispatch.grid),
            shown(dispatch.workgroup),
            shown(dispatch.measured.map(|time| time.0)),
            counters.concat()
        )
    };
    trace.dispatches.iter().map(line).collect()
}
