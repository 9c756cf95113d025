//! Which passes belong to which process.
//!
//! Passes with different counters are runs of one process, and are joined. Passes with the same
//! counters are different processes, such as MPI ranks, and stay apart. So do passes in different
//! Omniperf folders, and passes whose paths name different ranks.

use super::Dispatch;
use super::join::join;
use super::pass::{JOINED, Pass, Record};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Runs of one process differ in time by less than this factor.
const DISTINCT_LENGTHS: f64 = 1.25;

/// Joins the passes read from under `root`, and labels the processes if there are several.
pub(super) fn assemble(root: &Path, passes: Vec<Pass>, warnings: &mut Vec<String>) -> Vec<Record> {
    let passes = with_own_kernel_traces(passes, warnings);
    let is_omniperf = |pass: &&Pass| pass.stem().starts_with(JOINED);
    let workloads: BTreeSet<PathBuf> = passes
        .iter()
        .filter(is_omniperf)
        .map(|pass| folder(root, pass))
        .collect();
    let mut apart: IndexMap<_, Vec<_>> = IndexMap::new();
    for pass in passes {
        let place = Place::of(root, &pass);
        let workload = place
            .folder
            .ancestors()
            .find_map(|folder| workloads.get(folder));
        apart
            .entry((workload, place.rank))
            .or_default()
            .push((place, pass));
    }
    let processes: Vec<Process> = (apart.into_values())
        .flat_map(|passes| into_processes(passes, warnings))
        .collect();
    let labels = labels(&processes);
    let mut records = Vec::new();
    for (process, label) in processes.into_iter().zip(labels) {
        let mut joined = join(process.passes, warnings);
        for record in &mut joined {
            record.dispatch.rank.clone_from(&label);
        }
        if records.is_empty() {
            records = joined;
        } else {
            records.append(&mut joined);
        }
    }
    if !records.is_sorted_by_key(|record| (record.file, record.line)) {
        records.sort_by_key(|record| (record.file, record.line));
    }
    records
}

/// Joins each counter file of rocprofv3 with the kernel trace that the same run wrote beside it.
fn with_own_kernel_traces(passes: Vec<Pass>, warnings: &mut Vec<String>) -> Vec<Pass> {
    let mut runs: IndexMap<_, Vec<Pass>> = IndexMap::new();
    for pass in passes {
        let stem = pass.stem();
        let mut kinds = ["counter_collection", "kernel_trace"].into_iter();
        let prefix = kinds
            .find_map(|kind| stem.strip_suffix(kind))
            .unwrap_or(&stem);
        let run = Path::new(&*pass.file).with_file_name(prefix);
        runs.entry(run).or_default().push(pass);
    }
    let merge = |run: Vec<Pass>| match &run[..] {
        [counted, timed]
            if counted.file != timed.file && counted.has_counters() && !timed.has_counters() =>
        {
            vec![Pass {
                file: counted.file.clone(),
                process: counted.process.clone(),
                counters: counted.counters.clone(),
                records: join(run, warnings),
            }]
        }
        _ => run,
    };
    runs.into_values().flat_map(merge).collect()
}

/// What tells one process from another.
struct Place {
    /// The path below the root.
    path: String,
    /// Its folder below the root, less the folders of passes.
    folder: PathBuf,
    /// The number after `rank` in the path.
    rank: Option<u64>,
    process: Option<Arc<str>>,
    /// The last number in the file's name.
    digits: String,
    gpus: BTreeSet<Option<Arc<str>>>,
    /// A hash of its kernels and their grids, in any order.
    launches: u64,
    /// The logarithm of its kernels' time, less the mean of that over the passes with its counters.
    length: f64,
}

fn below<'a>(root: &Path, pass: &'a Pass) -> &'a Path {
    let path = Path::new(&*pass.file);
    path.strip_prefix(root).unwrap_or(path)
}

fn folder(root: &Path, pass: &Pass) -> PathBuf {
    let is_pass = |name: &str| {
        let word = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
        ["pmc", "pass"].contains(&word)
    };
    let folders = below(root, pass).parent().into_iter().flat_map(Path::iter);
    folders
        .filter(|name| !is_pass(&name.to_string_lossy()))
        .collect()
}

fn last_number(name: &str) -> &str {
    let mut numbers = name.rsplit(|letter: char| !letter.is_ascii_digit());
    numbers.find(|number| !number.is_empty()).unwrap_or("")
}

impl Place {
    fn of(root: &Path, pass: &Pass) -> Self {
        let path = below(root, pass).display().to_string();
        let number = |rest: &str| {
            let rest = rest.trim_start_matches(['_', '-', '.', '=']);
            let mut runs = rest.split(|letter: char| !letter.is_ascii_digit());
            runs.next()?.parse().ok()
        };
        let dispatches = || pass.records.iter().map(|record| &record.dispatch);
        let launch = |own: &Dispatch| FxBuildHasher.hash_one((&own.kernel, own.grid));
        Self {
            rank: path.to_lowercase().split("rank").skip(1).find_map(number),
            path,
            folder: folder(root, pass),
            process: pass.process.clone(),
            digits: last_number(&pass.stem()).to_owned(),
            gpus: pass.gpus(),
            launches: dispatches().map(launch).fold(0, u64::wrapping_add),
            length: dispatches()
                .filter_map(|own| own.measured)
                .map(|time| time.0)
                .sum::<f64>()
                .ln_1p(),
        }
    }

    /// How sure it is that two passes are of one process: the stronger signs first.
    fn similarity(&self, other: &Self) -> [bool; 5] {
        [
            self.folder == other.folder,
            self.process.is_some() && self.process == other.process,
            self.gpus == other.gpus,
            self.digits == other.digits,
            self.launches == other.launches,
        ]
    }
}

struct Process {
    /// That of its first pass.
    place: Place,
    passes: Vec<Pass>,
}

/// Deals out each set of passes with the same counters, one to a process.
fn into_processes(passes: Vec<(Place, Pass)>, warnings: &mut Vec<String>) -> Vec<Process> {
    if passes.iter().filter(|(_, pass)| pass.is_joined()).count() == 1 {
        return Vec::from_iter(as_one_process(passes));
    }
    let mut sets: IndexMap<_, Vec<_>> = IndexMap::new();
    for (place, pass) in passes {
        // Omniperf's own files may repeat counters, as a lone pass and its join do.
        sets.entry((pass.is_joined(), pass.counters.clone()))
            .or_default()
            .push((place, pass));
    }
    sets.sort_by_key(|_, set| Reverse(set.len()));
    // Some counters slow a kernel more than others.
    for set in sets.values_mut() {
        let mean = set.iter().map(|(place, _)| place.length).sum::<f64>() / set.len() as f64;
        set.iter_mut().for_each(|(place, _)| place.length -= mean);
    }
    let (mut sets, mut guessed) = (sets.into_values(), None);
    let largest = sets.next().into_iter().flatten();
    let found = |(place, pass)| Process {
        place,
        passes: vec![pass],
    };
    let mut processes: Vec<Process> = largest.map(found).collect();
    for mut set in sets {
        let best_similarity =
            |place: &Place| processes.iter().map(|p| p.place.similarity(place)).max();
        set.sort_by_cached_key(|(place, _)| Reverse(best_similarity(place)));
        let mut free: Vec<&mut Process> = processes.iter_mut().collect();
        for (place, pass) in set {
            let (likeliest, is_sure) = likeliest(&place, &free);
            if !is_sure {
                guessed.get_or_insert(pass.file.clone());
            }
            free.remove(likeliest).passes.push(pass);
        }
    }
    warnings.extend(guessed.map(|file| {
        format!(
            "{file}: nothing but its kernels' durations says which process this pass belongs to, and those \
             are alike, so ranks may have each other's counters; give each rank a folder, such as rank0"
        )
    }));
    processes
}

/// The place among some processes of the one that a pass belongs to, and whether no other comes near.
/// Each pass is a new run with new process ids, so the durations may be all that tells.
fn likeliest(place: &Place, free: &[&mut Process]) -> (usize, bool) {
    let signs = |at: usize| free[at].place.similarity(place);
    let best = (0..free.len()).map(signs).max();
    let tied = (0..free.len()).filter(|&at| Some(signs(at)) == best);
    let mut gaps =
        Vec::from_iter(tied.map(|at| ((free[at].place.length - place.length).abs(), at)));
    gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
    match gaps[..] {
        [(nearest, at), (next, _), ..] => (at, next - nearest > DISTINCT_LENGTHS.ln()),
        [(_, at)] => (at, true),
        [] => unreachable!("no set has more passes than the first"),
    }
}

/// Where Omniperf's join does not tell processes apart, the files beside it are taken whole too.
fn as_one_process(passes: Vec<(Place, Pass)>) -> Option<Process> {
    let (places, passes): (Vec<Place>, Vec<Pass>) = passes.into_iter().unzip();
    let mut whole: Vec<Pass> = Vec::new();
    for mut pass in passes {
        match whole.last_mut() {
            Some(last) if last.file == pass.file && last.counters == pass.counters => {
                last.records.append(&mut pass.records);
                last.records.sort_by_key(|record| record.line);
            }
            _ => whole.push(pass),
        }
    }
    Some(Process {
        place: places.into_iter().next()?,
        passes: whole,
    })
}

/// The plainest labels that tell the processes apart. A lone process has none.
fn labels(processes: &[Process]) -> Vec<Option<Arc<str>>> {
    let ways: [fn(&Place) -> Option<String>; 5] = [
        |place| place.rank.map(|rank| rank.to_string()),
        |place| Some(place.folder.display().to_string()).filter(|name| !name.is_empty()),
        |place| place.process.as_deref().map(str::to_owned),
        |place| Some(place.digits.clone()).filter(|digits| !digits.is_empty()),
        |place| Some(place.path.clone()),
    ];
    if processes.len() < 2 {
        return vec![None];
    }
    let distinct = |way: fn(&Place) -> Option<String>| {
        let labels: Vec<String> = processes
            .iter()
            .map(|p| way(&p.place))
            .collect::<Option<_>>()?;
        (labels.iter().collect::<HashSet<_>>().len() == labels.len()).then_some(labels)
    };
    let numbered = || (0..processes.len()).map(|at| at.to_string()).collect();
    let labels = ways.into_iter().find_map(distinct).unwrap_or_else(numbered);
    labels.into_iter().map(|label| Some(label.into())).collect()
}
