//! The library operators that stand for a PyTorch trace's kernels, and how much of it they cover.

use super::{Job, Kernel};
use crate::trace::{Dispatch, Operation, OperatorCall};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub(super) const HOW_TO_RECORD: &str = "Give torch.profiler `record_shapes=True` and both the CPU's \
    and the GPU's activities, and run the model without graphs, whose replays record none";
/// The most names that a warning lists.
const MOST_NAMED: usize = 6;

/// The kernel of each distinct call. Calls that come to the same operator and shape share one.
#[derive(Default)]
pub(super) struct Shapes {
    by_address: FxHashMap<usize, Option<Kernel>>,
    by_shape: FxHashMap<OperatorCall, Kernel>,
}

impl Shapes {
    pub fn kernel(&mut self, dispatch: &Dispatch) -> Option<Kernel> {
        let call = (dispatch.call.as_ref()).filter(|_| dispatch.counters.is_empty())?;
        let kernel = || {
            let operation = call.operation.as_ref()?;
            let kernel = Kernel::of_traced(operation, call.kernels);
            // A trace may hold anything, and one absurd shape must not end the others' answers.
            kernel.operator()?.ok()?;
            let mut shape = OperatorCall::clone(call);
            if operation.operator != Operation::UNKNOWN {
                shape.name.clear();
            }
            Some(self.by_shape.entry(shape).or_insert(kernel).clone())
        };
        let known = self.by_address.entry(Arc::as_ptr(call).addr());
        known.or_insert_with(kernel).clone()
    }
}

/// The share of the recorded time, or without times of the rows, that some rows have.
pub(crate) fn share_of<'a>(jobs: impl Iterator<Item = (&'a Job, bool)>) -> f64 {
    let (mut times, mut rows) = ([0.0; 2], [0.0; 2]);
    for (job, is_among) in jobs {
        let side = usize::from(is_among);
        times[side] += job.measured.unwrap_or_default().0 * job.calls() as f64;
        rows[side] += job.calls() as f64;
    }
    let [others, among] = if times == [0.0; 2] { rows } else { times };
    among / (among + others).max(f64::MIN_POSITIVE)
}

/// What the shapes leave out or leave rough, a sentence each.
pub(super) fn warnings(jobs: &[Job]) -> Vec<String> {
    let call = |job: &Job| {
        job.recorded
            .as_ref()
            .filter(|own| own.counters.is_empty())?
            .call
            .clone()
    };
    let share = |is_among: &dyn Fn(&Job) -> bool| {
        let whole = match jobs.iter().any(|job| job.measured.is_some()) {
            true => "the recorded time",
            false => "the rows",
        };
        let share = share_of(jobs.iter().map(|job| (job, is_among(job))));
        format!("{:.1}% of {whole}", 100.0 * share)
    };
    let mut warnings = Vec::new();
    let unshaped = jobs
        .iter()
        .filter(|job| job.kernel.is_none() && call(job).is_some());
    if let count @ 1.. = unshaped.count() {
        warnings.push(format!(
            "{count} of {} kernels have no operator with shapes, so the answer covers {}. {HOW_TO_RECORD}",
            jobs.len(),
            share(&|job| job.kernel.is_some())
        ));
    }
    let is_unknown = |job: &Job| {
        (job.kernel.as_ref())
            .is_some_and(|own| own.is_operator() && own.name() == Operation::UNKNOWN)
    };
    let unknown = jobs.iter().filter(|job| is_unknown(job));
    let names =
        IndexSet::<_>::from_iter(unknown.filter_map(|job| job.recorded.as_ref()?.operator()));
    if !names.is_empty() {
        let mut listed = Vec::from_iter(names.iter().take(MOST_NAMED).map(|&name| name.to_owned()));
        listed.extend(
            (names.len() > MOST_NAMED).then(|| format!("{} more", names.len() - MOST_NAMED)),
        );
        warnings.push(format!(
            "{} is in operators that are not known, and is estimated from their tensors' bytes: {}",
            share(&is_unknown),
            listed.join(", ")
        ));
    }
    warnings
}
