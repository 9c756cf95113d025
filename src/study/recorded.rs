//! The jobs of a trace: each dispatch from its counters, or else from a description.

use super::{Job, Kernel, Options, Warnings, Workload};
use crate::device::Device;
use crate::kernel::Description;
use crate::trace::{Card, Dispatch, Trace};
use crate::{Error, LaunchKind, Result};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

pub(super) fn workload(name: &str, trace: Trace, options: &Options) -> Result<Workload> {
    if !options.params.is_empty() {
        return Err(Error::in_file(
            name,
            "a trace has no kernel parameters to set",
        ));
    }
    let mut devices = FxHashMap::<Arc<Card>, Arc<Device>>::default();
    let mut recognised = FxHashMap::default();
    let (mut warnings, mut described) = (trace.warnings, Warnings::default());
    let mut jobs = Vec::with_capacity(trace.dispatches.len());
    for dispatch in trace.dispatches {
        let device = match devices.entry(dispatch.card.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let recorded = Device::for_card(new.key());
                warnings.extend(mismatch(recorded.as_ref().ok(), options.device.as_ref()));
                new.insert(options.resolve(|| recorded.map_err(|why| Error::in_file(name, why)))?)
            }
        };
        let mut kernel = None;
        if !dispatch.tells_its_work() {
            let launch = (dispatch.kernel.clone(), dispatch.grid, dispatch.workgroup);
            kernel.clone_from(
                recognised
                    .entry(launch)
                    .or_insert_with(|| recognise(&dispatch)),
            );
        }
        if let Some(kernel) = &kernel {
            described.add(&format!(
                "too few counters, so predicted from the shipped description `{}`, which the \
                 kernel's name selected",
                kernel.name()
            ));
        }
        jobs.push(Job {
            device: device.clone(),
            launch: if dispatch.first {
                LaunchKind::Cold
            } else {
                LaunchKind::Warm
            },
            measured: dispatch.measured,
            kernel,
            recorded: Some(dispatch),
            place: None,
        });
    }
    warnings.extend(described.finish(jobs.len()));
    Ok(Workload {
        name: name.to_owned(),
        jobs,
        warnings,
    })
}

fn recognise(dispatch: &Dispatch) -> Option<Kernel> {
    let name = dispatch.kernel.as_deref()?;
    let (description, params) = Description::recognise(name, dispatch.grid?, dispatch.workgroup?)?;
    Some(Kernel::from(description).with_all(&params))
}

fn mismatch(recorded: Option<&Device>, chosen: Option<&Device>) -> Option<String> {
    let (recorded, chosen) = (recorded?, chosen?);
    (recorded.arch() != chosen.arch()).then(|| {
        format!(
            "the trace was recorded on {} and is read as if on {}; `wavecast what-if --to` \
             carries a run over to another device",
            recorded.name(),
            chosen.name()
        )
    })
}
