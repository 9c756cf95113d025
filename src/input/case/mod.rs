//! Validation cases: a recording, where it comes from, and the descriptions of its dispatches.

mod pairing;

use super::{Options, Provenance, Workload, measurements, recorded};
use crate::device::{Card, Device};
use crate::files::{line_at, parse_versioned};
use crate::trace::table::Table;
use crate::trace::{Recording, Trace};
use crate::units::Nanoseconds;
use crate::{Error, Result};
use include_dir::{Dir, include_dir};
use indexmap::IndexMap;
use serde::Deserialize;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use toml::Spanned;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/validation/cases");

/// The names of the cases that are part of the program.
pub const BUNDLED_CASES: &[&str] = &[
    "vcopy-mi100-counters",
    "vcopy-mi100-channels",
    "mixbench-mi210-timestamps",
    "mixbench-mi100-times",
    "radixsort-gtx260",
];

/// The newest layout that this release reads.
const FORMAT: i64 = 1;

/// A path that starts with `$` and this name lies in the folder that the variable names.
const DATA_VARIABLE: &str = "WAVECAST_DATA";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    #[serde(rename = "format")]
    _format: i64,
    summary: Option<String>,
    card: Option<String>,
    credit: Option<String>,
    device: Option<Spanned<String>>,
    recording: Spanned<String>,
    repeats: Option<Spanned<String>>,
    launches: Option<Spanned<String>>,
    only: Option<Spanned<String>>,
    /// The host's part of each time in a table, and the shortest row that says more of the card than of that.
    host_ns: Option<Spanned<u32>>,
    shortest_ns: Option<Spanned<u32>>,
    #[serde(default)]
    describe: Vec<Describe>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Describe {
    kernel: Spanned<String>,
    /// Part of the recorded name. Without it, every dispatch matches.
    matching: Option<String>,
    #[serde(default)]
    params: IndexMap<String, toml::Value>,
}

/// The text of a case, and where the files that it names are.
pub(crate) struct Case<'a> {
    file: &'a Path,
    text: &'a str,
    is_bundled: bool,
}

/// Leaves the card's part of each time, and the rows in which that can be told.
fn without_host(mut workload: Workload, fields: &Fields) -> Workload {
    let [host, shortest] = [&fields.host_ns, &fields.shortest_ns]
        .map(|given| Nanoseconds(given.as_ref().map_or(0.0, |own| f64::from(*own.get_ref()))));
    let all = workload.jobs.len();
    (workload.jobs).retain(|job| {
        job.measured
            .is_none_or(|time| time >= shortest && time > host)
    });
    for time in workload
        .jobs
        .iter_mut()
        .filter_map(|job| job.measured.as_mut())
    {
        *time = *time - host;
    }
    if let short @ 1.. = all - workload.jobs.len() {
        let limit = shortest.max(host).0;
        (workload.warnings).push(format!(
            "{short} of {all} rows are under the case's {limit} ns, and left out"
        ));
    }
    workload
}

fn bundled_text(file: &str) -> Option<&'static str> {
    FILES.get_file(file)?.contents_utf8()
}

impl<'a> Case<'a> {
    pub fn bundled(name: &'a str) -> Option<Self> {
        Some(Self {
            file: Path::new(name),
            text: bundled_text(&format!("{name}.toml"))?,
            is_bundled: true,
        })
    }

    /// `None` if the text is some other kind of TOML.
    pub fn of_text(file: &'a Path, text: &'a str) -> Option<Self> {
        let table: toml::Table = text.parse().ok()?;
        let own_keys = ["recording", "repeats", "launches", "describe"];
        let is_case = own_keys.into_iter().any(|key| table.contains_key(key));
        is_case.then_some(Self {
            file,
            text,
            is_bundled: false,
        })
    }

    pub fn workload(&self, options: &Options) -> Result<Workload> {
        let fields = self.fields()?;
        let (mut options, mut mismatch) = (options.clone(), None);
        if let Some(name) = &fields.device {
            let own = self.device(name);
            let is_other =
                |chosen: &Device| own.as_ref().is_ok_and(|own| own.arch() != chosen.arch());
            if (options.replacing(own.as_ref().ok()))
                .is_none_or(|chosen| options.calibrating && is_other(chosen))
            {
                options.device = Some(own?);
            } else {
                mismatch = (options.device.as_ref()).and_then(|chosen| {
                    recorded::mismatch(own.as_ref().ok(), chosen, &Card::default())
                });
            }
        }
        let mut workload = match self.recording(&fields.recording, &options)? {
            Recording::Trace(trace) => {
                if let Some(key) = fields.host_ns.as_ref().or(fields.shortest_ns.as_ref()) {
                    return Err(self.fault(
                        key,
                        "applies to a measurement table, and the recording is a trace",
                    ));
                }
                self.of_trace(&fields, trace, &options)?
            }
            Recording::Measurements(table) => {
                let described = fields.describe.first().map(|entry| &entry.kernel);
                let given = [&fields.repeats, &fields.launches, &fields.only].map(Option::as_ref);
                if let Some(key) = given.into_iter().chain([described]).flatten().next() {
                    let cause = "applies to a trace, and the recording is a measurement table";
                    return Err(self.fault(key, cause));
                }
                without_host(measurements::read(*table, &options)?, &fields)
            }
        };
        let untold = mismatch.filter(|warning| !workload.warnings.contains(warning));
        workload.warnings.extend(untold);
        workload.name = self.file.display().to_string();
        workload.provenance = Provenance {
            summary: fields.summary,
            card: fields.card,
            credit: fields.credit,
        };
        Ok(workload)
    }

    /// Its recording as it was read, and the device that the case names.
    pub fn trace(&self, options: &Options) -> Result<(Trace, Option<Device>)> {
        let fields = self.fields()?;
        let trace = self.recording(&fields.recording, options)?.into_trace()?;
        let device = fields.device.as_ref().map(|name| self.device(name));
        Ok((trace, device.transpose()?))
    }

    fn device(&self, name: &Spanned<String>) -> Result<Device> {
        let device = super::launches::device_beside(self.folder(), name.get_ref());
        device.map_err(|cause| self.fault(name, cause))
    }

    fn fields(&self) -> Result<Fields> {
        parse_versioned(self.file, self.text, FORMAT)
    }

    fn recording(&self, name: &Spanned<String>, options: &Options) -> Result<Recording> {
        match self.is_bundled {
            true => Trace::of_inspected(self.table(name)?, &options.read()).map(Recording::Trace),
            false => Recording::read(&self.path(name)?, &options.read()),
        }
    }

    fn table(&self, name: &Spanned<String>) -> Result<Table> {
        match bundled_text(name.get_ref()).filter(|_| self.is_bundled) {
            Some(text) => Table::from_text(name.get_ref(), text),
            None => Table::open(&self.path(name)?),
        }
    }

    fn folder(&self) -> &'a Path {
        self.file.parent().unwrap_or(Path::new(""))
    }

    fn path(&self, name: &Spanned<String>) -> Result<PathBuf> {
        let written = Path::new(name.get_ref());
        let path = match written.strip_prefix(format!("${DATA_VARIABLE}")) {
            Ok(rest) => {
                let cause = format!("set {DATA_VARIABLE} to the folder that holds the recordings");
                let folder = std::env::var_os(DATA_VARIABLE);
                Path::new(&folder.ok_or_else(|| self.fault(name, cause))?).join(rest)
            }
            Err(_) => self.folder().join(written),
        };
        match path.metadata() {
            Ok(_) => Ok(path),
            Err(cause) => Err(self.fault(name, Error::in_file(path, cause))),
        }
    }

    fn fault<T>(&self, at: &Spanned<T>, cause: impl Display) -> Error {
        Error::at_line(self.file, line_at(self.text, at.span().start), cause)
    }
}
