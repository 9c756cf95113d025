//! What the other workgroups of a compute unit do to one workgroup's use of the L1.

use super::l1::L1;
use super::walk::{Detail, Event, Log, Streams};
use super::working::Working;
use crate::Result;
use crate::work::{AccessKind, BLOCK_BYTES};
use rustc_hash::FxHashSet;

fn addresses(streams: &Streams<'_>, workgroup: u64) -> Result<Log> {
    let waves = 0..streams.program.launch().waves_per_workgroup();
    streams.log(workgroup, waves, Detail::Addresses)
}

/// The blocks that every workgroup loads, if so little is loaded that the L1 keeps them.
/// Any earlier workgroup may have run on the same compute unit, so two unrelated ones are asked.
pub(super) fn inherited(
    streams: &Streams<'_>,
    workgroup: u64,
    log: &Log,
) -> Result<FxHashSet<u64>> {
    let loaded = |log: &Log| -> FxHashSet<u64> {
        let loads = log
            .requests()
            .filter(|(request, _)| request.kind == AccessKind::Load && request.scatter.is_none());
        loads
            .flat_map(|(_, blocks)| blocks)
            .map(|block| block.address)
            .collect()
    };
    let cus = u64::from(streams.device.chip.cus);
    let mut common = loaded(log);
    let fits = (common.len() as u64 * BLOCK_BYTES) as f64 <= streams.device.l1.size.0;
    if workgroup < cus || !fits {
        common.clear();
    }
    for distance in [cus, cus / 2 + 1] {
        if !common.is_empty() {
            let earlier = loaded(&addresses(streams, workgroup - distance.min(cus))?);
            common.retain(|address| earlier.contains(address));
        }
    }
    Ok(common)
}

/// Whether so many workgroups that start together overflow one set, as they do if their rows lie a
/// power of two apart. Those of a compute unit are first dealt to it one round of the device apart.
pub(super) fn crowds_a_set(
    streams: &Streams<'_>,
    working: &Working<'_>,
    (workgroup, log): (u64, &Log),
    resident: f64,
) -> Result<bool> {
    let l1 = L1::new(streams.device, 0);
    let own = first_lines(log, l1.line_bits);
    let (Some((set, count)), Some(other)) = (
        l1.crowded_set(&own, resident),
        working.before(workgroup, streams.device.chip.cus.into()),
    ) else {
        return Ok(false);
    };
    let others = first_lines(&addresses(streams, other)?, l1.line_bits);
    let in_set = others
        .difference(&own)
        .filter(|&&line| l1.set_of(line) == set);
    Ok(2 * in_set.count() >= count)
}

/// The lines that each wave's loads want the first time that they are executed.
fn first_lines(log: &Log, line_bits: u32) -> FxHashSet<u64> {
    let (mut executed, mut lines) = (FxHashSet::default(), FxHashSet::default());
    for entry in &log.entries {
        if let Event::Request(request) = &entry.event
            && request.kind == AccessKind::Load
            && request.scatter.is_none()
            && executed.insert((entry.wave, request.site))
        {
            let blocks = log.blocks[request.blocks.clone()].iter();
            lines.extend(blocks.map(|block| block.address >> line_bits));
        }
    }
    lines
}
