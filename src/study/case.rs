//! Validation cases: a recording, where it comes from, and the descriptions of its dispatches.

use super::measurements::{self, Kernels};
use super::{Kernel, Options, Workload, group, names, recorded, statistics};
use crate::device::Device;
use crate::files::{line_at, parse_toml};
use crate::trace::table::{Row, Table};
use crate::trace::{Dispatch, Recording, Trace};
use crate::units::Nanoseconds;
use crate::{Arch, Error, Result};
use include_dir::{Dir, include_dir};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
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

/// What a case says of its recording.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Provenance {
    /// What was run.
    pub summary: Option<String>,
    /// Which card it really comes from, and how that is known.
    pub card: Option<String>,
    /// Who recorded it.
    pub credit: Option<String>,
}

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
pub(super) struct Case<'a> {
    file: &'a Path,
    text: &'a str,
    is_bundled: bool,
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
        let mut options = options.clone();
        if let Some(name) = &fields.device {
            let own = measurements::device_beside(self.folder(), name.get_ref());
            let is_other =
                |chosen: &Device| own.as_ref().is_ok_and(|own| own.arch() != chosen.arch());
            if (options.device.as_ref())
                .is_none_or(|chosen| options.calibrating && is_other(chosen))
            {
                options.device = Some(own.map_err(|cause| self.fault(name, cause))?);
            }
        }
        let mut workload = match self.recording(&fields.recording, &options)? {
            Recording::Trace(trace) => self.of_trace(&fields, trace, &options)?,
            Recording::Measurements(table) => {
                let described = fields.describe.first().map(|entry| &entry.kernel);
                let given = [&fields.repeats, &fields.launches, &fields.only].map(Option::as_ref);
                if let Some(key) = given.into_iter().chain([described]).flatten().next() {
                    let cause = "applies to a trace, and the recording is a measurement table";
                    return Err(self.fault(key, cause));
                }
                measurements::read(*table, &options)?
            }
        };
        workload.name = self.file.display().to_string();
        workload.provenance = Provenance {
            summary: fields.summary,
            card: fields.card,
            credit: fields.credit,
        };
        Ok(workload)
    }

    fn fields(&self) -> Result<Fields> {
        #[derive(Deserialize)]
        struct Version {
            format: Spanned<i64>,
        }
        let Version { format } = parse_toml(self.file, self.text)?;
        match *format.get_ref() {
            FORMAT => parse_toml(self.file, self.text),
            other => Err(self.fault(
                &format,
                format!("format {other} is not one that this release reads ({FORMAT})"),
            )),
        }
    }

    fn of_trace(&self, fields: &Fields, mut trace: Trace, options: &Options) -> Result<Workload> {
        if let Some(name) = &fields.repeats {
            let times = self.per_dispatch(name, &trace, repeats)?;
            for (dispatch, time) in trace.dispatches.iter_mut().zip(times) {
                dispatch.measured = time;
            }
        }
        let mut kernels = self.kernels(fields, &trace)?;
        if let Some(part) = &fields.only {
            let pairs = trace.dispatches.into_iter().zip(kernels);
            let kept = pairs.filter(|(dispatch, _)| is_named(dispatch, part.get_ref()));
            (trace.dispatches, kernels) = kept.unzip();
            if kernels.is_empty() {
                return Err(self.fault(part, "no recorded kernel's name holds this"));
            }
        }
        let name = self.file.display().to_string();
        let mut workload = recorded::workload(&name, trace, kernels, options)?;
        workload.warnings.extend(size_mismatch(&workload));
        Ok(workload)
    }

    /// The description of each dispatch: from `launches`, or else the first `describe` that matches.
    fn kernels(&self, fields: &Fields, trace: &Trace) -> Result<Vec<Option<Kernel>>> {
        let mut known = Kernels::new(self.folder());
        let mut kernels = match &fields.launches {
            Some(name) => self.per_dispatch(name, trace, |row, _| {
                let kernel = known.launch(row)?;
                kernel
                    .iter()
                    .try_for_each(check)
                    .map_err(|fault| row.error(fault))?;
                Ok(kernel)
            })?,
            None => vec![None; trace.dispatches.len()],
        };
        for entry in &fields.describe {
            let fault = |cause: Error| self.fault(&entry.kernel, cause);
            let mut kernel = Kernel::from(known.named(entry.kernel.get_ref()).map_err(fault)?);
            for (name, value) in &entry.params {
                kernel = kernel.with(name, value.as_str().map_or(value.to_string(), String::from));
            }
            check(&kernel).map_err(fault)?;
            let matches = |dispatch| (entry.matching.iter()).all(|part| is_named(dispatch, part));
            let mut free = (kernels.iter_mut().zip(&trace.dispatches))
                .filter(|(slot, dispatch)| slot.is_none() && matches(dispatch))
                .peekable();
            if free.peek().is_none() {
                return Err(fault(Error::invalid("no dispatch is left that matches")));
            }
            free.for_each(|(slot, _)| *slot = Some(kernel.clone()));
        }
        Ok(kernels)
    }

    /// Reads a table that has a row for each dispatch, in order.
    fn per_dispatch<T>(
        &self,
        name: &Spanned<String>,
        trace: &Trace,
        mut read: impl FnMut(&Row, &Dispatch) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut table = self.table(name)?;
        let (mut values, wanted) = (Vec::new(), trace.dispatches.len());
        while let Some(row) = table.next_row()? {
            let too_many = || row.error(format!("the recording has only {wanted} dispatches"));
            let dispatch = trace.dispatches.get(values.len()).ok_or_else(too_many)?;
            values.push(read(row, dispatch)?);
        }
        if values.len() < wanted {
            let cause = format!("ends after {} of the {wanted} dispatches", values.len());
            return Err(Error::in_file(&*table.header().file, cause));
        }
        Ok(values)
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

/// Finds a bad parameter while the line that set it is still known.
fn check(kernel: &Kernel) -> Result<()> {
    kernel.program(Arch::default()).map(drop)
}

fn is_named(dispatch: &Dispatch, part: &str) -> bool {
    (dispatch.kernel.as_deref()).is_some_and(|name| names::holds(name, part))
}

/// The median of a row's durations, which are in the columns whose names end in `_ns`.
fn repeats(row: &Row, dispatch: &Dispatch) -> Result<Option<Nanoseconds>> {
    let header = row.header();
    if let Some((column, recorded)) = header.find("kernel_name").zip(dispatch.kernel.as_deref())
        && names::demangled(&row.text(column)) != names::demangled(recorded)
    {
        let cause = format!("is not the recording's `{}`", names::readable(recorded));
        return Err(row.error_in(column, cause));
    }
    let is_time = |(_, name): &(usize, &str)| name.to_lowercase().ends_with("_ns");
    let columns: Vec<_> = header.columns().filter(is_time).collect();
    if columns.is_empty() {
        return Err(header.error("has no column of durations, such as run1_ns"));
    }
    let times = columns
        .iter()
        .map(|&(column, _)| measurements::time(row, column));
    let times: Vec<_> = times.filter_map(Result::transpose).collect::<Result<_>>()?;
    Ok(statistics::median(times.iter().map(|time| time.0)).map(Nanoseconds))
}

/// A warning for the first description whose launch is not the recorded one.
fn size_mismatch(workload: &Workload) -> Option<String> {
    group::by_launch(&workload.jobs).iter().find_map(|members| {
        let job = &workload.jobs[members[0]];
        let (kernel, dispatch) = (job.kernel.as_ref()?, job.recorded.as_ref()?);
        let (grid, workgroup) = (dispatch.grid?, dispatch.workgroup?);
        let launch = *kernel.program(job.device.arch()).ok()?.launch();
        let described = (launch.workgroup_count(), launch.workgroup_size());
        (described != (grid.div_ceil(workgroup.max(1).into()), workgroup)).then(|| {
            format!(
                "`{}` launches {} work-items in workgroups of {}, but its dispatch had {grid} in \
                 workgroups of {workgroup}",
                kernel.name(),
                launch.work_items(),
                launch.workgroup_size()
            )
        })
    })
}
