//! What the workgroups before a given one did to its lines.

use super::line::{LineShape, QUARTERS, quarters};
use super::replay::{Line, Replay};
use super::stage::{Lag, Offset};
use super::walk::Log;
use crate::work::AccessKind;

/// What earlier workgroups did to a line.
#[derive(Debug, Clone)]
pub(super) struct History {
    /// The time since one touched it, touched each of its parts, and wrote each of its quarters.
    pub touched: Lag,
    pub parts: [Lag; 2],
    pub written: [Lag; QUARTERS],
    /// The nearest touches that come before this one's in time, and after it.
    around: [Lag; 2],
    /// The bytes that they touched, and those that they wrote in the quarters that this one writes.
    pub bytes: u128,
    pub written_bytes: u128,
}

impl History {
    const NONE: Self = Self {
        touched: Lag::NEVER,
        parts: [Lag::NEVER; 2],
        written: [Lag::NEVER; QUARTERS],
        around: [Lag::NEVER; 2],
        bytes: 0,
        written_bytes: 0,
    };

    /// If this workgroup's touch falls between two of theirs: the time between those, and the longer
    /// part of it.
    pub fn split(&self) -> Option<(f64, Lag)> {
        let [before, after] = self.around;
        if before.is_never() || after.is_never() {
            return None;
        }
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
pub(super) fn trailing(replay: &Replay, histories: &Histories, resident: f64) -> Option<f64> {
    let read = histories.0.iter().zip(replay.lines.values());
    let followed = read.filter(|(history, line)| line.fetched && !history.touched.is_never());
    let mut lags = Vec::with_capacity(histories.0.len());
    lags.extend(followed.map(|(history, _)| f64::from(history.touched.mean)));
    let fetched = replay.lines.values().iter().filter(|line| line.fetched);
    let enough = (FOLLOWING * fetched.count() as f64) as usize;
    (enough < lags.len()).then(|| *lags.select_nth_unstable_by(enough, f64::total_cmp).1 / resident)
}

/// Keeps the shorter of two lags, and says whether there was none.
fn shorten(known: &mut Lag, lag: Lag) -> bool {
    let is_new = known.is_never();
    if lag.mean < known.mean {
        *known = lag;
    }
    is_new
}

/// One for each line of a workgroup, in their order; or none, while none has a history.
#[derive(Default)]
pub(super) struct Histories(Vec<History>);

impl Histories {
    /// Each line with its address and its history.
    pub fn of<'a>(
        &'a self,
        replay: &'a Replay,
    ) -> impl Iterator<Item = (u64, &'a Line, &'a History)> {
        let lines = replay.lines.iter().enumerate();
        lines.map(|(place, (address, line))| {
            (address, line, self.0.get(place).unwrap_or(&History::NONE))
        })
    }

    /// Notes which of a workgroup's lines an earlier one touches. Called with the nearest first, it
    /// says whether this one adds anything.
    pub fn note_earlier(
        &mut self,
        replay: &Replay,
        earlier: &Log,
        offset: Offset,
        shape: LineShape,
    ) -> bool {
        let (mut adds, mut next) = (false, 0);
        for (request, blocks) in earlier
            .requests()
            .filter(|(request, _)| request.scatter.is_none())
        {
            let (mut stage, mut lag, mut overtakes) = (None, Lag::NEVER, false);
            for &block in blocks {
                let address = block.address >> shape.bits;
                let Some(place) = replay.lines.place(address, next) else {
                    continue;
                };
                if self.0.is_empty() {
                    self.0 = vec![History::NONE; replay.lines.keys().len()];
                }
                let (line, history) = (&replay.lines.values()[place], &mut self.0[place]);
                next = place + 1;
                let theirs = shape.bytes(block);
                let bytes = theirs & (line.read | line.written);
                if stage.replace(line.stage.trips) != Some(line.stage.trips) {
                    lag = offset.between_reads(line.stage, request.stage);
                    overtakes = offset.overtakes(line.stage, request.stage);
                }
                shorten(&mut history.touched, lag);
                let is_new = shorten(&mut history.around[usize::from(overtakes)], lag);
                adds |= is_new && (!overtakes || history.around[0].is_never());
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
}
