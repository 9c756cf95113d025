//! The traces in a folder, among all the other files that profilers leave there.

use super::cards::{Machine, description_of, is_named_as_machine};
use super::formats::{self, Database, Format};
use super::pass::{JOINED, Pass, stem};
use super::source::{Content, Source};
use super::table::Table;
use super::{ReadOptions, binaries, names};
use crate::files::identity;
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The most files and folders in a folder.
const MAX_ENTRIES: usize = 100_000;
const MAX_DEPTH: usize = 6;
/// The extensions of traces. Files with the later ones are often something else.
const TABLES: [&str; 2] = ["csv", "tsv"];
const TEXTS: [&str; 2] = ["txt", "log"];
const OTHERS: [&str; 6] = ["db", "rocpd", "rpd", "sqlite", "sqlite3", "json"];

/// Reads each trace under `root`, in the natural order of their names. It also counts the files
/// that may be traces, and cannot be read.
pub(super) fn read(
    root: &Path,
    options: &ReadOptions,
    warnings: &mut Vec<String>,
) -> Result<(Vec<Pass>, usize)> {
    let (descriptions, files): (Vec<_>, Vec<_>) = list(root)?
        .into_iter()
        .partition(|path| describes_machine(path));
    let files = without_links(root, files);
    let size = |path: &PathBuf| path.metadata().map_or(0, |metadata| metadata.len());
    let (mut done, total) = (0, files.iter().map(size).sum());
    let (mut passes, mut refusals) = (Vec::<Pass>::new(), Vec::new());
    let (mut other_format, mut unread) = (None, 0);
    for (index, path) in files.iter().enumerate() {
        let source = Source::open(path, options.progress_from(done, total));
        done += size(path);
        let is_spare = passes.iter().any(|other| is_json_of(path, other));
        let is_missed = has_extension(path, &TABLES)
            || (source.as_ref()).is_ok_and(|file| match file.content {
                Content::Json => !is_spare,
                Content::Database => !cfg!(feature = "rocpd") || has_extension(path, &["rpd"]),
                Content::Text | Content::Binary(_) => false,
            });
        let mut found = match Opened::new(path, source, options) {
            Ok(Opened::Table(table, _)) if repeats_joined_file(path, &table, &passes) => continue,
            Ok(opened) => opened.read(options, warnings)?,
            Err(Refusal::Unreadable(cause)) if is_missed => {
                warnings.push(format!("{cause}; the file is left out"));
                unread += 1;
                refusals.push((path, cause));
                continue;
            }
            Err(Refusal::OtherFormat(cause)) => {
                other_format.get_or_insert(cause);
                continue;
            }
            Err(Refusal::Unreadable(cause) | Refusal::NoTrace(cause)) => {
                refusals.push((path, cause));
                continue;
            }
        };
        if found.is_empty() {
            let cause = Error::in_file(path, "has a header but no kernel dispatches");
            warnings.push(cause.to_string());
            refusals.push((path, cause));
        }
        // The JSON has the dynamic LDS, which the CSV files of its run lack.
        passes.retain(|other| {
            !(is_json_of(path, other) && found.iter().any(|json| holds(json, other)))
        });
        found.retain(|pass| !is_export(pass, &passes));
        for record in found.iter_mut().flat_map(|pass| &mut pass.records) {
            record.file = index as u32;
        }
        set_cards(path, &descriptions, &mut found, warnings);
        passes.append(&mut found);
    }
    options.progress_from(total, total)(0);
    if !passes.iter().all(is_scratch) {
        passes.retain(|pass| !is_scratch(pass));
    }
    if passes.is_empty() {
        let likeliest = refusals
            .iter()
            .min_by_key(|(path, _)| (stem(path) != JOINED, !has_extension(path, &TABLES)));
        let example = (other_format.as_ref()).or(likeliest.map(|(_, cause)| cause));
        let example = example.map_or_else(String::new, |cause| format!(" ({cause})"));
        let cause = format!("no kernel dispatches in this folder{example}");
        return Err(Error::in_file(root, cause));
    }
    Ok((passes, unread))
}

/// The files beside a trace that describe a machine.
pub(super) fn descriptions_beside(trace: &Path) -> Vec<PathBuf> {
    let folder = trace.parent().filter(|path| !path.as_os_str().is_empty());
    let entries = folder.unwrap_or(Path::new(".")).read_dir();
    let entries = entries.into_iter().flatten().flatten().take(MAX_ENTRIES);
    let paths = entries.map(|entry| trace.with_file_name(entry.file_name()));
    let is_description = |path: &PathBuf| describes_machine(path) && path.is_file();
    let mut found: Vec<_> = paths.filter(is_description).collect();
    found.sort();
    found
}

/// Gives the passes of the file at `path` their cards. A broken description costs only that.
pub(super) fn set_cards(
    path: &Path,
    descriptions: &[PathBuf],
    passes: &mut [Pass],
    warnings: &mut Vec<String>,
) {
    match description_of(path, descriptions).map(|path| Machine::read(path)) {
        Some(Ok(machine)) => {
            for pass in passes {
                pass.set_cards(|gpu| machine.card(gpu));
            }
        }
        Some(Err(cause)) => {
            let warning = format!("{cause}; so the device is unknown");
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        None => {}
    }
}

/// A file that is known to be a trace.
enum Opened {
    Table(Box<Table>, Format),
    Database(Database),
    Json(Vec<Pass>),
    Printed(Source),
}

enum Refusal {
    Unreadable(Error),
    NoTrace(Error),
    /// A trace in a format that is not read. Profilers write these beside those that are.
    OtherFormat(Error),
}

impl Opened {
    fn new(
        path: &Path,
        source: Result<Source>,
        options: &ReadOptions,
    ) -> std::result::Result<Self, Refusal> {
        let source = source.map_err(Refusal::Unreadable)?;
        match source.content {
            Content::Database => {
                let database = Database::open(path, source).map_err(Refusal::Unreadable)?;
                return match database.check_is_trace() {
                    Ok(()) => Ok(Self::Database(database)),
                    Err(cause) if database.is_analysis() => Err(Refusal::OtherFormat(cause)),
                    Err(cause) => Err(Refusal::NoTrace(cause)),
                };
            }
            Content::Json => {
                let passes = formats::read_json(source, options).map_err(Refusal::Unreadable)?;
                return passes.map(Self::Json).map_err(Refusal::NoTrace);
            }
            Content::Binary(kind) if kind.is_trace() => {
                return Err(Refusal::OtherFormat(kind.refusal(&source.name)));
            }
            Content::Text if formats::is_printed(&source) => return Ok(Self::Printed(source)),
            Content::Text | Content::Binary(_) => {}
        }
        let table = Table::of_source(source).map_err(Refusal::Unreadable)?;
        let format =
            Format::of(table.header()).and_then(|format| format.as_profilers(table.header()));
        Ok(Self::Table(
            Box::new(table),
            format.map_err(Refusal::NoTrace)?,
        ))
    }

    fn read(self, options: &ReadOptions, warnings: &mut Vec<String>) -> Result<Vec<Pass>> {
        match self {
            Self::Database(database) => database.read(options),
            Self::Json(passes) => Ok(passes),
            Self::Printed(source) => formats::read_printed(source, options),
            Self::Table(mut table, format) => {
                let passes = formats::read_passes(&mut table, format, options);
                warnings.extend(table.warning());
                passes
            }
        }
    }
}

/// Whether a table is one of the passes that Omniperf has joined in a file beside it.
fn repeats_joined_file(path: &Path, table: &Table, read: &[Pass]) -> bool {
    let is_beside = |pass: &&Pass| Path::new(&*pass.file).parent() == path.parent();
    let Some(joined) = read.iter().filter(is_beside).find(|pass| pass.is_joined()) else {
        return false;
    };
    let names = table.header().columns().map(|(_, name)| name);
    let mut counters = names.filter_map(names::canonical).peekable();
    let is_timed = joined.records.iter().any(|r| r.dispatch.measured.is_some());
    is_timed && counters.peek().is_some() && counters.all(|name| joined.counters.contains(&name))
}

/// Whether a pass is among the text files that rocprof v1 makes its CSV file from.
fn is_scratch(pass: &Pass) -> bool {
    let path = Path::new(&*pass.file);
    let is_own = |folder: &OsStr| folder.as_encoded_bytes().starts_with(b"rpl_data_");
    has_extension(path, &TEXTS) && path.iter().any(is_own)
}

/// Whether a file is named as rocprofv3's JSON of the run that a CSV file or database holds.
fn is_json_of(path: &Path, other: &Pass) -> bool {
    let (own, kind) = (stem(path), other.stem());
    let kind = own
        .strip_suffix("results")
        .and_then(|run| kind.strip_prefix(run));
    has_extension(path, &["json"])
        && Path::new(&*other.file).parent() == path.parent()
        && matches!(
            kind,
            Some("kernel_trace" | "counter_collection" | "results")
        )
}

/// Whether one pass has all that another has. A timing run may have been given the same name.
fn holds(whole: &Pass, part: &Pass) -> bool {
    part.counters.is_subset(&whole.counters)
        && (part.has_counters() == whole.has_counters() || times(part) == times(whole))
}

fn times(pass: &Pass) -> Vec<Option<u64>> {
    let times = pass.records.iter().map(|r| r.dispatch.measured);
    let mut times = Vec::from_iter(times.map(|time| Some(time?.0.to_bits())));
    times.sort_unstable();
    times
}

/// Whether a pass has been read already in another form: unpacked, or as CSV from a database.
fn is_export(pass: &Pass, read: &[Pass]) -> bool {
    let path = Path::new(&*pass.file);
    read.iter().any(|other| {
        let other_path = Path::new(&*other.file);
        other_path.extension() != path.extension()
            && other_path.parent() == path.parent()
            && other.counters == pass.counters
            && times(other) == times(pass)
    })
}

fn list(root: &Path) -> Result<Vec<PathBuf>> {
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = WalkDir::new(root)
        .follow_links(true)
        .max_depth(MAX_DEPTH)
        .sort_by_key(natural_order);
    let mut files = Vec::new();
    for (count, entry) in walk.into_iter().filter_entry(is_shown).enumerate() {
        if count > MAX_ENTRIES {
            let cause = format!("holds more than the limit of {MAX_ENTRIES} files and folders");
            return Err(Error::in_file(root, cause));
        }
        let entry = match entry {
            Ok(entry) => entry,
            // A link to a folder above adds nothing, nor does a link to nowhere.
            Err(fault) if fault.path().is_some_and(Path::is_symlink) => continue,
            Err(fault) => return Err(Error::in_file(root, fault)),
        };
        let path = entry.path();
        let is_other = has_extension(path, &OTHERS) || has_extension(path, &binaries::EXTENSIONS);
        if entry.file_type().is_file() && (is_text(path) || is_other) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Each file once. Its name and folder say which pass and rank it is, so a path to it without
/// symbolic links is the one kept.
fn without_links(root: &Path, files: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_linked = |path: &Path| {
        let mut steps = path.ancestors().take_while(|step| *step != root);
        steps.any(Path::is_symlink)
    };
    let identities = Vec::from_iter(files.iter().map(|path| identity(path)));
    let mut kept = FxHashMap::default();
    for (index, (path, identity)) in files.iter().zip(&identities).enumerate() {
        let this = (is_linked(path), index);
        let best = kept.entry(identity).or_insert(this);
        *best = this.min(*best);
    }
    let is_kept = |index: usize| identities[index].is_none() || kept[&identities[index]].1 == index;
    let files = files.into_iter().enumerate();
    (files.filter_map(|(index, path)| is_kept(index).then_some(path))).collect()
}

fn is_text(path: &Path) -> bool {
    has_extension(path, &TABLES) || has_extension(path, &TEXTS)
}

/// Whether a file describes a machine.
fn describes_machine(path: &Path) -> bool {
    is_named_as_machine(path) && is_text(path)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let extension = name.trim_end_matches(".gz").rsplit_once('.');
    extension.is_some_and(|(_, extension)| extensions.contains(&extension))
}

/// Omniperf's joined file first; then by name, with `pmc_2` before `pmc_10`.
fn natural_order(entry: &DirEntry) -> impl Ord + use<> {
    let name = entry.file_name().as_encoded_bytes();
    let runs = name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let digits = |run: &[u8]| run.iter().filter(|byte| byte.is_ascii_digit()).count();
    let padded = |run: &[u8]| (digits(run), run.to_vec());
    (
        stem(entry.path()) != JOINED,
        runs.map(padded).collect::<Vec<_>>(),
    )
}
