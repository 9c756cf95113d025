//! Opening the inputs of a validation, with the counters that it will show.

use super::channels;
use super::readings::MOST_ROWS;
use super::scored::is_work;
use crate::device::Device;
use crate::input::{BUNDLED_CASES, Job, Keeps, Options, Workload};
use crate::kernel::Description;
use crate::study::Engine;
use crate::{Error, Result};
use rustc_hash::FxHashSet;
use std::path::Path;
use std::sync::OnceLock;

pub(super) fn open_all(inputs: &[impl AsRef<Path>], options: &Options) -> Result<Vec<Workload>> {
    let inputs = match inputs {
        [] => bundled(options)?,
        _ => inputs.iter().map(AsRef::as_ref).collect(),
    };
    let options = &Options {
        keeps: Keeps::OtherArchitectures,
        ..options.clone()
    };
    let mut workloads = Workload::open_all(&inputs, options, |input| open(input, options))?;
    if let Some(chosen) = &options.device {
        warn_if_unused(chosen, &mut workloads);
    }
    Ok(workloads)
}

/// A full profile has a thousand counters, which would crowd the memory of a long one. So a file is
/// read with few, and again with more if it proves short or its dispatches have descriptions.
fn open(input: &Path, options: &Options) -> Result<Workload> {
    let keeping = |wanted| {
        let reading = options.read().counters(wanted);
        Workload::recognise(input, &options.clone().reading(reading))
    };
    if !input.is_file() && !input.is_dir() {
        return keeping(|_| true);
    }
    // Readers ask from within their threads, where no prediction can be waited for.
    predicted_counters();
    let lean = keeping(|counter| is_predicted(counter) && !is_work(counter))?;
    let recorded = || lean.jobs.iter().filter(|job| job.recorded.is_some());
    match recorded().count() {
        1..=MOST_ROWS => keeping(|_| true),
        _ if recorded().any(|job| job.kernel.is_some()) => keeping(is_predicted),
        _ => Ok(lean),
    }
}

fn is_predicted(counter: &str) -> bool {
    let common_name = channels::split(counter).map(|(name, _)| format!("{name}[0]"));
    predicted_counters().contains(common_name.as_deref().unwrap_or(counter))
}

/// The engine is asked what it predicts, so that no list of names can fall behind it.
fn predicted_counters() -> &'static FxHashSet<String> {
    static NAMES: OnceLock<FxHashSet<String>> = OnceLock::new();
    NAMES.get_or_init(|| {
        let copy = Description::shipped("copy").expect("`copy` is shipped");
        let copy = crate::input::Kernel::from(copy).with("n", 256);
        let (mut names, mut architectures) = (FxHashSet::default(), FxHashSet::default());
        for device in Device::all_shipped() {
            if architectures.insert(device.arch()) {
                let job = Job::new(copy.clone(), device.clone());
                let answer = Engine::Analytic.predict(&job);
                let answer = answer.expect("every shipped device runs a copy");
                names.extend(answer.counters(device).into_keys());
            }
        }
        names
    })
}

fn warn_if_unused(chosen: &Device, workloads: &mut [Workload]) {
    let mut jobs = workloads.iter().flat_map(|workload| &workload.jobs);
    if jobs.any(|job| job.device.arch() == chosen.arch()) {
        return;
    }
    for Workload { jobs, warnings, .. } in workloads {
        warnings.extend(jobs.first().map(|job| {
            format!(
                "it was recorded on {} and keeps that card, since {} is of another architecture; \
                 `wavecast what-if --to` carries a run over to another device",
                job.device.name(),
                chosen.name()
            )
        }));
    }
}

fn bundled(options: &Options) -> Result<Vec<&'static Path>> {
    let mut chosen = Vec::new();
    for name in BUNDLED_CASES {
        let jobs = || Ok(Workload::open(name, &Options::default())?.jobs);
        let fits = match &options.device {
            Some(device) => jobs()?.iter().all(|job| job.device.arch() == device.arch()),
            None => true,
        };
        let holds_kernel = match &options.kernel {
            Some(part) => jobs()?.iter().any(|job| job.is_named(part)),
            None => true,
        };
        chosen.extend((fits && holds_kernel).then_some(Path::new(name)));
    }
    if chosen.is_empty() {
        let cause = "no bundled case is of that device's architecture and holds that kernel; \
                     name an input";
        return Err(Error::invalid(cause));
    }
    Ok(chosen)
}
