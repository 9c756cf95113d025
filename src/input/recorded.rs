//! The jobs of a trace: each dispatch from its counters, its operator's shapes or a description.

use super::releasing::releasing;
use super::shapes::{self, Shapes};
use super::{Job, Kernel, Options, Warnings, Workload, compiled};
use crate::device::{Card, Device};
use crate::kernel::Description;
use crate::names::demangled;
use crate::trace::{Dispatch, Trace};
use crate::{Error, LaunchKind, Result};
use rustc_hash::FxHashMap;
use std::sync::Arc;

const HOW_TO_PAIR: &str = "\
    its rows have no kernel names, so nothing says what ran. Pair them with descriptions in a \
    case: a file such as case.toml with the lines `format = 1`, `device = \"NAME\"`, \
    `recording = \"THIS FILE\"` and `launches = \"launches.csv\"`, where launches.csv has a \
    `kernel` column, a column for each parameter and a row for each dispatch. Then run `wavecast \
    validate case.toml`. The bundled case mixbench-mi100-times is one such; see docs/calibration.md";

const TO_ANOTHER_CARD: &str =
    "`what-if --to NAME` predicts its operators afresh on a modelled card";
const WITHOUT_SHAPES: &str =
    "None of its kernels has shapes, which would let `what-if --to` predict them on another card";

/// `paired` has the kernel that a case gives each dispatch, as far as it gives any.
pub(super) fn workload(
    name: &str,
    trace: Trace,
    mut paired: Vec<Option<Kernel>>,
    options: &Options,
) -> Result<Workload> {
    if !options.params.is_empty() && !options.has_stand_ins() && paired.iter().all(Option::is_none)
    {
        let cause = "a trace has no kernel parameters to set";
        return Err(Error::in_file(name, cause));
    }
    paired.resize(trace.dispatches.len(), None);
    let is_mute = |(dispatch, kernel): (&Dispatch, &Option<Kernel>)| {
        dispatch.kernel.is_none()
            && dispatch.counters.is_empty()
            && dispatch.call.is_none()
            && kernel.is_none()
    };
    let needs_pairing = trace.dispatches.iter().zip(&paired).any(is_mute);
    let mut warnings = trace.warnings;
    let devices = devices(name, &trace.dispatches, options, &mut warnings);
    let devices = devices.map_err(|fault| match needs_pairing {
        true => Error::invalid(format!("{fault}\nAlso, {HOW_TO_PAIR}")),
        false => fault,
    })?;
    warnings.extend(needs_pairing.then(|| format!("{name}: {HOW_TO_PAIR}")));
    let arch_of = |card: &Arc<Card>| devices[card].0.arch();
    warnings.extend(compiled::pair(
        &trace.dispatches,
        &mut paired,
        arch_of,
        options,
    )?);

    let (mut recogniser, mut operators) = (Recogniser::default(), Shapes::default());
    let job = |(dispatch, kernel): (Dispatch, Option<Kernel>)| {
        let kernel = (kernel.map(|kernel| kernel.with_all(&options.params)))
            .or_else(|| operators.kernel(&dispatch))
            .or_else(|| recogniser.kernel(&dispatch));
        // Only a whole call is predicted, so its kernels share its recorded time as they do that.
        let shared =
            (dispatch.call_mean).filter(|_| kernel.as_ref().is_some_and(Kernel::is_operator));
        Job {
            measured_power: None,
            measured_clock: None,
            device: devices[&dispatch.card].0.clone(),
            is_foreign: devices[&dispatch.card].1,
            count: None,
            // A comparison must not depend on which kernel comes first.
            launch: match dispatch.first && !options.comparing {
                true => LaunchKind::Cold,
                false => LaunchKind::Warm,
            },
            measured: shared.or(dispatch.measured),
            kernel,
            recorded: Some(dispatch),
            place: None,
            is_listed: false,
            turn: None,
            program: None,
            member: None,
        }
    };
    let mut jobs = Vec::with_capacity(paired.len());
    let launches = releasing(trace.dispatches).zip(releasing(paired));
    jobs.extend(launches.map(job));
    warnings.extend(shapes::warnings(&jobs));
    warnings.extend(recogniser.notes.finish(jobs.len()));
    Ok(Workload {
        unread_files: trace.unread_files,
        ..Workload::new(name, jobs, warnings)
    })
}

/// The device for each card of a trace, and whether it only stands in for one that is not modelled.
type Devices = FxHashMap<Arc<Card>, (Arc<Device>, bool)>;

fn devices(
    name: &str,
    dispatches: &[Dispatch],
    options: &Options,
    warnings: &mut Vec<String>,
) -> Result<Devices> {
    let is_portable = (dispatches.iter()).any(|own| own.has_shapes() && own.measured.is_some());
    let is_pytorchs = dispatches.iter().any(|own| own.call.is_some());
    let mut devices = FxHashMap::default();
    for Dispatch { card, .. } in dispatches {
        if !devices.contains_key(card) {
            let recorded = Device::for_card(card);
            let chosen = options.replacing(recorded.as_ref().ok());
            warnings.extend(match (&recorded, chosen) {
                (Ok(recorded), None) => recorded.warning_about(card),
                (_, Some(chosen)) => mismatch(recorded.as_ref().ok(), chosen, card),
                (Err(_), None) => None,
            });
            let recorded_is_unmodelled = recorded.is_err();
            let target = options.target.as_ref().filter(|_| is_portable);
            let stand_in = target.filter(|_| recorded_is_unmodelled && chosen.is_none());
            let device = chosen.or(stand_in).cloned().map_or(recorded, Ok);
            let device =
                device.map_err(
                    |why| match (is_portable, is_pytorchs && !card.is_unknown()) {
                        (true, _) => Error::in_file(name, format!("{why}. {TO_ANOTHER_CARD}")),
                        (false, true) => Error::in_file(
                            name,
                            format!("{why}. {WITHOUT_SHAPES}. {}", shapes::HOW_TO_RECORD),
                        ),
                        (false, false) => Error::in_file(name, why),
                    },
                )?;
            let is_other = !card.is_unknown() && !device.could_be(card);
            let is_foreign =
                stand_in.is_some() || is_portable && recorded_is_unmodelled && is_other;
            devices.insert(card.clone(), (options.overridden(device)?, is_foreign));
        }
    }
    Ok(devices)
}

/// Finds shipped descriptions for the dispatches whose counters say too little.
#[derive(Default)]
struct Recogniser {
    known: FxHashMap<(Arc<str>, u64, u32), Option<Kernel>>,
    notes: Warnings,
}

impl Recogniser {
    fn kernel(&mut self, dispatch: &Dispatch) -> Option<Kernel> {
        if dispatch.has_work_counters() {
            return None;
        }
        let launch = (
            dispatch.kernel.clone()?,
            dispatch.grid?,
            dispatch.workgroup?,
        );
        let kernel = self
            .known
            .entry(launch)
            .or_insert_with_key(|(name, grid, workgroup)| {
                let (description, params) =
                    Description::recognise(&demangled(name), *grid, *workgroup)?;
                Some(Kernel::from(description).with_all(&params))
            });
        self.notes.add(&format!(
            "too few counters, so predicted from the shipped description `{}`, which the kernel's \
             name selected",
            kernel.as_ref()?.name()
        ));
        kernel.clone()
    }
}

/// The warning for a device that the user chose, if the recording is of another.
pub(super) fn mismatch(recorded: Option<&Device>, chosen: &Device, card: &Card) -> Option<String> {
    let is_other = match recorded {
        Some(own) if own.arch() != chosen.arch() => true,
        // A user's own file may put right what the shipped one has for the same card.
        Some(own) => {
            Device::shipped(chosen.name()).is_ok_and(|shipped| !shipped.is_built_like(own))
        }
        None => false,
    };
    (is_other || !chosen.could_be(card)).then(|| {
        let recorded = match recorded {
            Some(own) if card.is_unknown() => own.name().to_owned(),
            Some(own) => format!("{}, {card},", own.name()),
            None => card.to_string(),
        };
        format!(
            "the trace was recorded on {recorded} and is read as if on {}, whose times may be far from \
             the recorded ones; `wavecast what-if --to` carries a run over to another device",
            chosen.name()
        )
    })
}
