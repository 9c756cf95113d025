//! Launch files: the kernels of an application, how each is called, and how often.

use super::compiled::IDLE_MATRIX;
use super::job::{LOOK_BACK, Launches, Turn};
use super::source::{Build, Settings, SourceFile, Variants};
use super::{Job, Kernel, Options, Workload};
use crate::device::Device;
use crate::error::suggest;
use crate::files::{line_at, parse_versioned};
use crate::kernel::compiled::{Allocation, Contents, Snapshot, is_source};
use crate::kernel::{Call, Compiled};
use crate::{Arch, Error, LaunchKind, Result};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use toml::Spanned;

/// The newest layout that this release reads.
const FORMAT: i64 = 1;
/// The most launches, with their repeats.
pub(crate) const MAX_LAUNCHES: u64 = 100_000;
pub(crate) const MAX_LAUNCH_FILE_BYTES: u64 = 64 << 20;
/// The name of the one that a run leaves in a folder, for which that folder can stand.
pub(crate) const LAUNCH_FILE: &str = "launches.toml";
/// How far a code object may be loaded from the first.
const MAX_LOAD_OFFSET: u64 = 1 << 36;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    #[serde(rename = "format")]
    _format: i64,
    device: Option<Spanned<String>>,
    source: Option<PathBuf>,
    #[serde(default)]
    include: Vec<PathBuf>,
    #[serde(default)]
    flags: Vec<String>,
    #[serde(default)]
    macros: IndexMap<String, Text>,
    #[serde(default)]
    parameters: IndexMap<String, Spanned<Text>>,
    launch: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    source: Option<PathBuf>,
    kernel: Option<String>,
    grid: Text,
    workgroup: Option<Text>,
    lds: Option<Text>,
    matrix: Option<PathBuf>,
    #[serde(default)]
    args: IndexMap<String, Text>,
    #[serde(default)]
    assume: IndexMap<String, Text>,
    kind: Option<String>,
    repeat: Option<u64>,
    #[serde(default)]
    load_offset: u64,
    memory: Option<Vec<Held>>,
    #[serde(default)]
    emulate: bool,
}

/// One of a program's allocations.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Held {
    address: u64,
    bytes: u64,
    id: Option<u64>,
    contents: Option<PathBuf>,
}

impl Entry {
    /// What it has in common with the entries whose waves do the same.
    fn identity(&self) -> String {
        let files = (&self.source, &self.matrix, self.load_offset);
        let sizes = (&self.grid, &self.workgroup, &self.lds);
        let data = (&self.args, &self.assume, &self.memory, self.emulate);
        format!("{:?}", (&self.kernel, files, sizes, data))
    }
}

/// A value as the command line would have it.
#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a number, an expression in quotes, or a list of them"
)]
pub(super) enum Text {
    Whole(i64),
    Real(f64),
    Truth(bool),
    Words(String),
    List(Vec<Text>),
}

impl Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(value) => value.fmt(out),
            Self::Real(value) => crate::kernel::Argument::Double(*value).fmt(out),
            Self::Truth(value) => value.fmt(out),
            Self::Words(text) => text.fmt(out),
            Self::List(all) => Vec::from_iter(all.iter().map(Self::to_string))
                .join(",")
                .fmt(out),
        }
    }
}

/// A file of kernels, opened once for all its launches.
enum Code {
    Source(Arc<SourceFile>),
    Compiled(Compiled),
}

pub(super) struct LaunchFile<'a> {
    file: &'a Path,
    text: &'a str,
}

impl<'a> LaunchFile<'a> {
    /// `None` if the text is some other kind of TOML.
    pub fn of_text(file: &'a Path, text: &'a str) -> Option<Self> {
        let is_one = text
            .lines()
            .any(|line| line.trim().starts_with("[[launch]]"))
            || text.parse().is_ok_and(|keys: toml::Table| {
                keys.get("launch").is_some_and(toml::Value::is_array) || keys.contains_key("source")
            });
        is_one.then_some(Self { file, text })
    }

    pub fn workload(&self, options: &Options) -> Result<Workload> {
        let (Launches { parts, .. }, warnings) = self.launches(options)?;
        let repeated = |(job, count)| std::iter::repeat_n(job, count);
        let jobs = parts.into_iter().flat_map(repeated).collect();
        Ok(Workload::new(
            &self.file.display().to_string(),
            jobs,
            warnings,
        ))
    }

    /// With the warnings about them.
    pub fn launches(&self, options: &Options) -> Result<(Launches, Vec<String>)> {
        let fields = self.fields()?;
        if let Some(flag) = options.call.first_flag() {
            let cause = format!("states its own launches, so {flag} does not apply");
            return Err(Error::in_file(self.file, cause));
        }
        let device = options.resolve(|| match &fields.device {
            Some(name) => device_beside(self.folder(), name.get_ref())
                .map_err(|cause| self.fault(name, cause)),
            None => options.unnamed_device(),
        })?;
        let defaults = self.defaults(&fields, options)?;
        let (mut jobs, mut opened) = (Vec::new(), IndexMap::new());
        let (mut warnings, mut count) = (Vec::new(), 0);
        // Entries share the arrays that they name, and those that are alike share their kernel.
        let (blank, mut kernels) = (Call::default(), FxHashMap::<_, Kernel>::default());
        let (mut offset, mut line) = (0, 1);
        for entry in &fields.launch {
            let start = entry.span().start;
            (offset, line) = (
                start,
                line - 1 + line_at(&self.text[offset..], start - offset),
            );
            let mut add = || {
                let own = entry.get_ref();
                let path = (own.source.as_ref().or(fields.source.as_ref()))
                    .ok_or_else(|| Error::invalid("needs a `source`, here or at the top"))?;
                let key = (path, own.load_offset);
                if !opened.contains_key(&key) {
                    opened.insert(key, self.open(key, &fields, options, device.arch())?);
                }
                let call = self.call(own, blank.clone())?;
                if call.has_idle_matrix(defaults.iter().map(|(_, text)| text.as_str())) {
                    warnings.push(self.fault(entry, IDLE_MATRIX).to_string());
                }
                let kernel: Kernel = match &opened[&key] {
                    Code::Compiled(file) => {
                        (file.invoke(own.kernel.as_deref(), device.arch(), &call)?).into()
                    }
                    Code::Source(file) => Variants {
                        file: file.clone(),
                        kernel: own.kernel.clone(),
                        call,
                        macros: Some(fields.macros.keys().cloned().collect()),
                    }
                    .into(),
                };
                let kernel = kernel.with_defaults(&defaults).with_all(&options.params);
                let kernel = kernels.entry(own.identity()).or_insert(kernel).clone();
                let mut job = Job::new(kernel, device.clone());
                job.launch = own.kind.as_deref().map_or(Ok(job.launch), str::parse)?;
                job.launch = options.launch.unwrap_or(job.launch);
                job.place = Some((self.file.display().to_string().into(), line));
                job.is_listed = true;
                let repeat = own.repeat.unwrap_or(1);
                if !(1..=MAX_LAUNCHES - count).contains(&repeat) {
                    let cause = format!(
                        "`repeat` is at least 1, and all launches together at most {MAX_LAUNCHES}"
                    );
                    return Err(Error::invalid(cause));
                }
                count += repeat;
                jobs.push((job, repeat as usize));
                Ok(())
            };
            add().map_err(|cause| self.fault(entry, cause))?;
        }
        if jobs.is_empty() {
            return Err(Error::in_file(self.file, "has no [[launch]]"));
        }
        let name = self
            .file
            .file_stem()
            .unwrap_or_default()
            .display()
            .to_string();
        let parts = in_turn(jobs);
        Ok((Launches { name, parts }, warnings))
    }

    /// The macros and then the parameters, among which must be all that the user sets.
    fn defaults(&self, fields: &Fields, options: &Options) -> Result<Settings> {
        let macros = (fields.macros.iter()).map(|(name, value)| (name.clone(), value.to_string()));
        let parameters =
            (fields.parameters.iter()).map(|(name, value)| (name.clone(), self.spelling(value)));
        let mut defaults: IndexMap<_, _> = macros.chain(parameters).collect();
        if let Some(twice) = fields
            .macros
            .keys()
            .find(|name| fields.parameters.contains_key(*name))
        {
            return Err(Error::in_file(
                self.file,
                format!("`{twice}` is both a macro and a parameter"),
            ));
        }
        if let Some((name, _)) = options
            .params
            .iter()
            .find(|(name, _)| !defaults.contains_key(name))
        {
            let hint = suggest(name, defaults.keys().map(String::as_str));
            return Err(Error::in_file(
                self.file,
                format!("has no macro or parameter `{name}`; {hint}"),
            ));
        }
        defaults.extend(options.build.defines.iter().cloned());
        Ok(Vec::from_iter(defaults))
    }

    /// To TOML `1e6` is a real number like any other, and to an expression it may be a count.
    fn spelling(&self, value: &Spanned<Text>) -> String {
        match value.get_ref() {
            Text::Real(real) if real.is_finite() => {
                self.text[value.span()].trim_start_matches('+').to_owned()
            }
            other => other.to_string(),
        }
    }

    fn open(
        &self,
        (path, load_offset): (&PathBuf, u64),
        fields: &Fields,
        options: &Options,
        arch: Arch,
    ) -> Result<Code> {
        let (path, given) = (self.folder().join(path), &options.build);
        if load_offset > 0 {
            let is_valid = load_offset < MAX_LOAD_OFFSET && load_offset.is_multiple_of(4096);
            let cause = || Error::invalid("`load_offset` is a multiple of 4096, below 2^36");
            return is_valid
                .then(|| Compiled::load_at(&path, load_offset))
                .ok_or_else(cause)?
                .map(Code::Compiled);
        }
        if !is_source(&path) {
            return Compiled::load(path).map(Code::Compiled);
        }
        let includes = fields
            .include
            .iter()
            .map(|folder| self.folder().join(folder));
        let build = Build {
            includes: given.includes.iter().cloned().chain(includes).collect(),
            flags: [&fields.flags[..], &given.flags].concat(),
            ..given.clone()
        };
        Ok(Code::Source(Arc::new(SourceFile::open(
            &path, build, arch,
        )?)))
    }

    fn call(&self, entry: &Entry, blank: Call) -> Result<Call> {
        let mut call = blank.grid(&entry.grid);
        call = entry.workgroup.iter().fold(call, Call::workgroup);
        call = entry.lds.iter().fold(call, Call::lds);
        call = (entry.matrix.iter().map(|file| self.folder().join(file))).fold(call, Call::matrix);
        call = (entry.args.iter()).fold(call, |call, (key, value)| call.named(key, value));
        call = (entry.assume.iter()).fold(call, |call, (key, value)| call.assume(key, value));
        call = call.beside(self.folder());
        match &entry.memory {
            Some(memory) => {
                let snapshot = self.snapshot(memory, entry.emulate, &call)?;
                Ok(call.on(Arc::new(snapshot)))
            }
            None if entry.emulate => Err(Error::invalid("`emulate` needs the launch's `memory`")),
            None => Ok(call),
        }
    }

    fn snapshot(&self, memory: &[Held], is_emulated: bool, call: &Call) -> Result<Snapshot> {
        let allocation = |own: &Held| {
            let file = own.contents.as_ref().map(|file| self.folder().join(file));
            Ok(Allocation {
                address: own.address,
                bytes: own.bytes,
                id: own.id.unwrap_or(own.address),
                contents: file.map_or(Ok(Contents::Unknown), |file| {
                    call.contents(&file, own.bytes)
                })?,
            })
        };
        Snapshot::new(
            memory.iter().map(allocation).collect::<Result<_>>()?,
            is_emulated,
        )
    }

    fn fields(&self) -> Result<Fields> {
        parse_versioned(self.file, self.text, FORMAT)
    }

    fn folder(&self) -> &'a Path {
        self.file.parent().unwrap_or(Path::new(""))
    }

    fn line<T>(&self, at: &Spanned<T>) -> u64 {
        line_at(self.text, at.span().start)
    }

    fn fault<T>(&self, at: &Spanned<T>, cause: impl Display) -> Error {
        Error::at_line(self.file, self.line(at), cause)
    }
}

/// Tells the first launch of each entry what comes before it. Its repeats follow their like.
fn in_turn(entries: Vec<(Job, usize)>) -> Vec<(Job, usize)> {
    if entries.len() == 1 {
        return entries;
    }
    let kernels: Arc<[_]> = (entries.iter().filter_map(|(job, _)| job.kernel.clone())).collect();
    let has_run_before = entries[0].0.launch != LaunchKind::Cold;
    let mut firsts = FxHashMap::default();
    let parts = entries
        .into_iter()
        .enumerate()
        .flat_map(|(at, (job, count))| {
            let (kernels, all) = (kernels.clone(), kernels.len());
            let earlier = if has_run_before { all - 1 } else { at };
            let recent = (0..=earlier.min(LOOK_BACK))
                .map(|back| kernels[(at + all - back) % all].identity().0);
            let at = *firsts.entry(Vec::from_iter(recent)).or_insert(at);
            let turn = Some(Turn {
                kernels,
                at,
                has_run_before,
            });
            [
                (
                    Job {
                        turn,
                        ..job.clone()
                    },
                    1,
                ),
                (job, count - 1),
            ]
        });
    parts.filter(|&(_, count)| count > 0).collect()
}

/// A shipped device, or a device file in a folder.
pub(super) fn device_beside(folder: &Path, name: &str) -> Result<Device> {
    match Path::new(name).extension() {
        Some(_) => Device::load(folder.join(name)),
        None => Device::shipped(name),
    }
}
