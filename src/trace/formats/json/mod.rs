//! Traces in JSON: those of rocprofv3 and of PyTorch's profiler.
//!
//! Both are one object, with keys in any order. Their long lists are read an element at a time, and
//! only the dispatches are kept.

mod bounded;
mod operators;
mod pytorch;
mod rocprofv3;
mod streamed;

use crate::trace::ReadOptions;
use crate::trace::pass::Pass;
use crate::trace::source::Source;
use crate::{Error, Result};
use bounded::Bounded;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::error::Category;
use std::fmt;
use std::io::{BufReader, ErrorKind};
use streamed::{AnyKey, Streamed};

const FOREIGN: &str = "JSON, but not a trace of rocprofv3 or of PyTorch's profiler: it has neither \
    `rocprofiler-sdk-tool` nor `traceEvents`";
const NO_KERNELS: &str = "a JSON trace with no kernel dispatches. Give torch.profiler \
    `ProfilerActivity.CUDA` or `record_shapes=True`, or rocprofv3 --kernel-trace; for rocprof's results.json, give the CSV file beside it";

/// A pass for each process, or else why the file is no trace of kernels.
///
/// # Errors
/// If it is truncated, malformed or past a limit.
pub(in crate::trace) fn read(source: Source, options: &ReadOptions) -> Result<Result<Vec<Pass>>> {
    let name = source.name;
    let mut decoder = DecodeReaderBytesBuilder::new();
    let text = decoder
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source.bytes);
    let reader = BufReader::with_capacity(1 << 17, Bounded::new(text));
    let file: File = serde_json::from_reader(reader).map_err(|fault| unreadable(&name, &fault))?;
    let is_trace = file.processes.is_some() || file.events.is_some();
    let mut passes = Vec::new();
    for process in file.processes.into_iter().flatten() {
        passes.extend(process.into_pass(&name, options));
    }
    passes.extend(
        (file.events).and_then(|events| events.0.into_pass(&name, &file.cards, file.job.rank)),
    );
    Ok(match (passes.is_empty(), is_trace) {
        (false, _) => Ok(passes),
        (true, true) => Err(Error::in_file(&*name, NO_KERNELS)),
        (true, false) => Err(Error::in_file(&*name, FOREIGN)),
    })
}

fn unreadable(file: &str, fault: &serde_json::Error) -> Error {
    let cause = match fault.classify() {
        _ if fault.is_eof() || fault.io_error_kind() == Some(ErrorKind::UnexpectedEof) => {
            "the JSON ends early, so the file is truncated"
        }
        Category::Data => "JSON, but not a trace as rocprofv3 and PyTorch write them",
        _ => "cannot read the JSON",
    };
    Error::in_file(file, format!("{cause}: {fault}"))
}

#[derive(Default)]
struct File {
    processes: Option<Vec<rocprofv3::Process>>,
    events: Option<Streamed<pytorch::Events>>,
    cards: Vec<pytorch::Properties>,
    job: pytorch::Job,
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "camelCase")]
enum Key {
    #[serde(rename = "rocprofiler-sdk-tool")]
    Processes,
    TraceEvents,
    DeviceProperties,
    DistributedInfo,
    #[serde(other)]
    Other,
}

/// By hand, since PyTorch may write a key twice.
impl<'de> Deserialize<'de> for File {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> std::result::Result<Self, D::Error> {
        reader.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for File {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> std::result::Result<Self, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some(AnyKey(key)) = map.next_key()? {
            match key {
                Key::Processes => self.processes = map.next_value()?,
                Key::TraceEvents => self.events = map.next_value()?,
                Key::DeviceProperties => self.cards = map.next_value()?,
                Key::DistributedInfo => {
                    self.job = map.next_value::<Option<_>>()?.unwrap_or_default()
                }
                Key::Other => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(self)
    }
}
