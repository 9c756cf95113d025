//! What the workgroups before a given one did to its lines.

use super::line::{LineShape, QUARTERS, quarters};
use super::replay::Replay;
use super::stage::{Lag, Offset};
use super::walk::Log;
use crate::work::AccessKind;
use rustc_hash::FxHashMap;

/// What earlier workgroups did to a line.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct History {
    /// The time since one touched it, touched each of its parts, and wrote each of its quarters.
    pub touched: Option<Lag>,
    pub parts: [Option<Lag>; 2],
    pub written: [Option<Lag>; QUARTERS],
    /// The nearest touches that come before this one's in time, and after it.
    around: [Option<Lag>; 2],
    /// The bytes that they touched, and those that they wrote in the quarters that this one writes.
    pub bytes: u128,
    pub written_bytes: u128,
}

impl History {
    /// If this workgroup's touch falls between two of theirs: the time between those, and the longer
    /// part of it.
    pub fn split(&self) -> Option<(f64, Lag)> {
        let (before, after) = self.around[0].zip(self.around[1])?;
        let longer = if before.mean > after.mean {
            before
        } else {
            after
        };
        Some((f64::from(before.mean + after.mean), longer))
    }
}

/// A workgroup follows another if that one has just read this share of its lines.
const FOLLOWING: f64 = 0.9;

/// The share of a lifetime by which a workgroup trails those that read nearly all the same lines, if
/// any do. They also come back to those lines when it does, and so keep them in the L2.
pub(super) fn trailing(
    replay: &Replay,
    histories: &FxHashMap<u64, History>,
    resident: f64,
) -> Option<f64> {
    let read = || replay.lines.iter().filter(|(_, line)| line.fetched);
    let lags =
        read().filter_map(|(address, _)| Some(f64::from(histories.get(address)?.touched?.mean)));
    let mut lags: Vec<f64> = lags.collect();
    let enough = (FOLLOWING * read().count() as f64) as usize;
    (enough < lags.len()).then(|| *lags.select_nth_unstable_by(enough, f64::total_cmp).1 / resident)
}

/// Keeps the shorter of two lags, and says whether there was none.
fn shorten(known: &mut Option<Lag>, lag: Lag) -> bool {
    let is_new = known.is_none();
    if known.is_none_or(|known| lag.mean < known.mean) {
        *known = Some(lag);
    }
    is_new
}

/// Notes which of a workgroup's lines an earlier one touches. Called with the nearest first, it
/// says whether this one adds anything.
pub(super) fn note_earlier(
    histories: &mut FxHashMap<u64, History>,
    replay: &Replay,
    earlier: &Log,
    offset: Offset,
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
            let lag = offset.between_reads(line.stage, request.stage);
            shorten(&mut history.touched, lag);
            let is_new = shorten(&mut history.around[usize::from(lag.overtakes)], lag);
            adds |= is_new && (!lag.overtakes || history.around[0].is_none());
            adds |= bytes & !history.bytes != 0;
            let both = shape.parts(theirs).into_iter().zip(shape.parts(line.read));
            for (part, (theirs, own)) in history.parts.iter_mut().zip(both) {
                adds |= theirs && own && shorten(part, lag);
            }
            if request.kind != AccessKind::Load {
                let lag = offset.between_writes(line.write_stage, request.stage);
                let both = quarters(theirs).into_iter().zip(quarters(line.written));
                for (quarter, (theirs, own)) in both.enumerate() {
                    if theirs != 0 && own != 0 {
                        let written = u128::from(theirs) << (quarter as u32 * u32::BITS);
                        adds |= shorten(&mut history.written[quarter], lag);
                        adds |= written & !(history.written_bytes | line.written) != 0;
                        history.written_bytes |= written;
                    }
                }
            }
            history.bytes |= bytes;
        }
    }
    adds
}
