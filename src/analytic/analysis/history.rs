//! What the workgroups before a given one did to its lines.

use super::line::{LineShape, QUARTERS, quarters};
use super::replay::Replay;
use super::walk::Log;
use crate::work::AccessKind;
use rustc_hash::FxHashMap;

/// What earlier workgroups did to a line.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct History {
    /// Dispatches since one touched it, touched each of its parts, and wrote each of its quarters.
    pub touched: Option<u64>,
    pub parts: [Option<u64>; 2],
    pub written: [Option<u64>; QUARTERS],
    /// The bytes that they touched.
    pub bytes: u128,
}

/// Notes which of a workgroup's lines an earlier one touches. Called with the nearest first, it
/// says whether this one adds anything.
pub(super) fn note_earlier(
    histories: &mut FxHashMap<u64, History>,
    replay: &Replay,
    earlier: &Log,
    distance: u64,
    shape: LineShape,
) -> bool {
    let mut adds = false;
    for (request, blocks) in earlier
        .requests()
        .filter(|(request, _)| request.scatter.is_none())
    {
        for &block in blocks {
            let address = block.address >> shape.bits;
            let Some(line) = replay.lines.get(&address) else {
                continue;
            };
            if histories.is_empty() {
                histories.reserve(replay.lines.len());
            }
            let history = histories.entry(address).or_default();
            let theirs = shape.bytes(block);
            let bytes = theirs & (line.read | line.written);
            adds |= history.touched.is_none() || bytes & !history.bytes != 0;
            history.touched.get_or_insert(distance);
            let both = shape.parts(theirs).into_iter().zip(shape.parts(line.read));
            for (part, (theirs, own)) in history.parts.iter_mut().zip(both) {
                if theirs && own && part.is_none() {
                    (*part, adds) = (Some(distance), true);
                }
            }
            if request.kind != AccessKind::Load {
                let both = quarters(theirs).into_iter().zip(quarters(line.written));
                for (written, (theirs, own)) in history.written.iter_mut().zip(both) {
                    if theirs != 0 && own != 0 && written.is_none() {
                        (*written, adds) = (Some(distance), true);
                    }
                }
            }
            history.bytes |= bytes;
        }
    }
    adds
}
