//! What a profile cannot tell. Such a change is refused, since the model would answer "no effect".

use crate::device::{Device, KEYS, Key, Role};
use crate::input::{Basis, Job};
use crate::trace::WorkCounter;
use crate::work::{Demand, Origin};
use crate::{Error, Result};

/// The keys that limit occupancy together with a kernel's registers and LDS.
const HOLD_RESOURCES: [&str; 3] = ["cu.vgpr", "lds.size", "lds.granule"];

/// Refuses a key whose effect no profile can tell.
pub(super) fn refuse_without_addresses(key: &Key) -> Result<()> {
    let cause = match key.role {
        Role::Simulator => "only the simulator reads it, and that needs a kernel's instructions",
        _ if key.needs_addresses() => "counters hold no addresses",
        _ => return Ok(()),
    };
    let name = key.name;
    Err(Error::invalid(format!(
        "a profile cannot tell what a change of `{name}` does: {cause}. Write a kernel description \
         (`wavecast kernels copy` prints one), and ask of that"
    )))
}

/// The keys of the memory system's layout in which two devices differ.
pub(super) fn layout_changes<'a>(
    from: &'a Device,
    to: &'a Device,
) -> impl Iterator<Item = &'static Key> + 'a {
    (KEYS.iter()).filter(|key| key.is_layout() && key.value(from) != key.value(to))
}

/// Refuses a target that counters cannot be carried to. A real card of another layout is let
/// through with a warning; a card that was edited in its layout asks just what counters cannot tell.
pub(super) fn refuse_target(from: &Device, to: &Device) -> Result<()> {
    if from.arch().wave_size() != to.arch().wave_size() {
        return Err(Error::invalid(format!(
            "counters of {} say nothing of {}, whose waves and instruction set differ",
            from.name(),
            to.name()
        )));
    }
    let is_like =
        |card: &Device| card.arch() == to.arch() && layout_changes(card, to).next().is_none();
    if from.arch() != to.arch() || Device::all_shipped().iter().any(is_like) {
        return Ok(());
    }
    layout_changes(from, to).try_for_each(refuse_without_addresses)
}

/// Why a job's recording cannot tell what one of some keys does, if so.
pub(super) fn blindness(keys: &[&Key], job: &Job, demand: &Demand) -> Option<String> {
    let mut keys = keys.iter().filter(|_| job.basis() == Basis::Counters);
    keys.find_map(|key| match refuse_without_addresses(key) {
        Err(cause) => Some(cause.to_string()),
        Ok(()) => Some(format!(
            "the profile lacks {}, so it cannot tell what `{}` does; `wavecast counters --device {}` \
             prints what this card can record",
            lack(key, job, demand)?,
            key.name,
            job.device.name()
        )),
    })
}

/// What a dispatch's recording lacks, if that hides the effect of a key.
fn lack(key: &Key, job: &Job, demand: &Demand) -> Option<&'static str> {
    let (Origin::Profile { l2, dram, .. }, Some(dispatch)) = (&demand.origin, &job.recorded) else {
        return None;
    };
    let lacks = |some: &[WorkCounter]| {
        let counters = dispatch.counters.work();
        some.iter().all(|&one| counters.get(one).is_none())
    };
    let (is_lacking, what) = match key.name.split_once('.')?.0 {
        _ if key.is_among(&HOLD_RESOURCES) => (dispatch.allocation.is_none(), "registers and LDS"),
        "issue" => (demand.instructions.is_none(), "instruction counts"),
        "matrix" => (
            lacks(&[WorkCounter::Mfma, WorkCounter::MatrixCycles]),
            "matrix counters",
        ),
        "lds" => (
            lacks(&[
                WorkCounter::Lds,
                WorkCounter::LdsPerWave,
                WorkCounter::LdsCycles,
            ]),
            "LDS counters",
        ),
        "l1" => (demand.l1.is_none(), "L1 traffic"),
        "l2" => (l2.is_none() && demand.l1.is_none(), "L2 traffic"),
        "dram" | "llc" => (dram.is_none(), "memory traffic"),
        _ => return None,
    };
    is_lacking.then_some(what)
}
