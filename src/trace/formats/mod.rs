//! The profilers' formats, told apart by their first bytes or their headers.

mod calls;
mod columns;
mod commands;
#[cfg_attr(not(feature = "rocpd"), path = "database_disabled.rs")]
mod database;
mod inspected;
mod json;
mod launches;
mod nvidia;
mod rocprof;
mod rocprofv2;
mod values;

pub(super) use database::Database;
pub(super) use inspected::read as read_inspected;
pub(super) use json::read as read_json;
pub(super) use rocprofv2::{read as read_printed, recognises as is_printed};

use super::pass::Pass;
use super::roles::Role;
use super::table::{Header, Table};
use super::{ReadOptions, names};
use crate::error::excerpt;
use crate::{Error, Result};
use columns::Columns;

/// What a table is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Rocprof,
    Nvidia,
    Inspected,
    /// Kernels by name with their parameters, which is no trace.
    Measurements,
}

impl Format {
    /// Fails, saying what the table is instead, if it holds no kernel dispatches.
    pub fn of(header: &Header) -> Result<Self> {
        let columns = Columns::of(header);
        let has = |name| header.find(name).is_some();
        let is_counter = |&column: &usize| names::canonical(header.name(column)).is_some();
        let has_times =
            columns.has(Role::Nanoseconds) || (columns.has(Role::Begin) && columns.has(Role::End));
        let has_figures = has_times
            || columns.has(Role::Grid)
            || columns.has(Role::CounterName)
            || columns.others.iter().any(is_counter);
        let is_about_kernels = has("kernel_name")
            || columns.has(Role::Grid)
            || (columns.has(Role::Id) && !has("name") && !has("function"));

        if has("method") && columns.has(Role::Microseconds) {
            Ok(Self::Nvidia)
        } else if has("kernel") && has("measured_ns") && !has("predicted_ns") {
            Ok(Self::Inspected)
        } else if has("predicted_ns") {
            Err(header.error("holds wavecast's predictions, not a recording"))
        } else if has("kernel") && !columns.has(Role::Begin) {
            Ok(Self::Measurements)
        } else if is_about_kernels && has_figures {
            Ok(Self::Rocprof)
        } else {
            Err(header.error(what_it_is_instead(header)))
        }
    }

    /// Fails unless a profiler writes it.
    pub fn as_profilers(self, header: &Header) -> Result<Self> {
        match self {
            Self::Rocprof | Self::Nvidia => Ok(self),
            Self::Inspected => Err(header.error("wavecast's own output; give the file itself")),
            Self::Measurements => Err(not_a_trace(header)),
        }
    }
}

/// The error for a measurement table where a trace is wanted.
pub(super) fn not_a_trace(header: &Header) -> Error {
    header.error("a measurement table, not a trace; `predict`, `validate` and `calibrate` read it")
}

fn what_it_is_instead(header: &Header) -> String {
    let has = |name| header.find(name).is_some();
    // rocprofv2 prints these as lines of `Name(value)`.
    let is_printed_call = header
        .columns()
        .any(|(_, name)| name.starts_with("Domain("));
    let kind = if has("agent_type") || has("gpu_soc") || has("gpu_arch") {
        "describes the machine, and has no kernel dispatches; give the folder that it is in"
    } else if has("function") || has("domain") || is_printed_call {
        "a trace of API calls, with no kernel dispatches; record with --kernel-trace"
    } else if has("direction") {
        "a trace of memory copies, with no kernel dispatches; record with --kernel-trace"
    } else if has("calls") {
        "a summary by name, with no single kernel dispatches; give the trace that it sums up"
    } else if has("kernel_name") {
        "no kernel dispatches: it has a column of names, but no timestamps, sizes or counters"
    } else {
        let first: Vec<_> = header.columns().take(4).map(|(_, name)| name).collect();
        return format!(
            "not a profiler's trace or a measurement table: no header has a column such as \
             KernelName, Kernel_Name, method or kernel (this line starts `{}`); if it is a kernel \
             description or a case, end its name in .toml",
            excerpt(&first.join(", "))
        );
    };
    kind.to_owned()
}

/// Reads a table that a profiler wrote: a pass for each process in it.
pub(super) fn read_passes(
    table: &mut Table,
    format: Format,
    options: &ReadOptions,
) -> Result<Vec<Pass>> {
    match format.as_profilers(table.header())? {
        Format::Nvidia => nvidia::read(table, options),
        _ => rocprof::read(table, options),
    }
}
