//! What workgroups' first touches of their lines come to, given what earlier ones did to those.

use super::history::History;
use super::line::{LineShape, quarters};
use super::replay::Line;
use super::reuse::{Histogram, Touch};
use super::stage::Lag;
use crate::units::Bytes;

/// The first touch that each workgroup makes of a line in one buffer.
#[derive(Default)]
pub(super) struct Opened {
    pub touches: Histogram,
    /// Bytes that no earlier workgroup touched: a floor on first touches that needs no luck in
    /// sampling the one workgroup in many that opens a line.
    pub new_read: Bytes,
    pub new_written: Bytes,
}

impl Opened {
    /// Adds a line of a workgroup that stands for so many.
    #[inline]
    pub fn add(&mut self, line: &Line, history: &History, workgroups: f64, shape: LineShape) {
        let touch = |lag| Touch::after(lag, line.non_temporal);
        let weight = workgroups * line.weight;
        let new = |bytes: u128| shape.count(bytes & !history.bytes) * weight;
        let lines = self.touches.bin(touch(history.touched));
        lines.touched += weight;
        if line.fetched {
            lines.fetching += weight;
            self.new_read += new(line.read);
            for (times, before) in line.read_weights.into_iter().zip(history.parts) {
                if times > 0.0 {
                    self.touches.bin(touch(before)).fetched +=
                        shape.fetch(times).fetched * workgroups;
                }
            }
        }
        if line.written != 0 {
            self.new_written += new(line.written);
            let written = line.write_weights.into_iter().zip(quarters(line.written));
            for ((times, quarter), before) in written.zip(history.written) {
                if quarter != 0 {
                    let dirtied = shape.sectors(quarter)[0] * (workgroups * times);
                    self.touches.bin(touch(before)).dirtied += dirtied;
                }
            }
        }
    }

    /// Adds what a line's partly written sectors cost. If an earlier workgroup's bytes are still in the
    /// L2 the two are merged there, which may take back what was counted for the earlier one. A line that
    /// `is_second` in its visit to memory needs no further turn of the bus.
    pub fn add_merges(
        &mut self,
        (line, history): (&Line, &History),
        is_second: impl FnOnce() -> bool,
        workgroups: f64,
        shape: LineShape,
    ) {
        let (own, earlier) = (line.unmerged(shape), history.written_bytes);
        let mut alone = shape.merge(own);
        if alone.partial.0 == 0.0 {
            return;
        }
        let (first, weight) = (
            Touch::after(Lag::NEVER, line.non_temporal),
            workgroups * line.weight,
        );
        let lags = history.written.into_iter().filter(|lag| !lag.is_never());
        let Some(lag) = lags.min_by(|a: &Lag, b| a.mean.total_cmp(&b.mean)) else {
            alone.visits.merging *= f64::from(!is_second());
            return self.touches.add(first, alone, weight);
        };
        let mut joined = shape.merge(own | earlier);
        joined += shape.merge(earlier) * -1.0;
        alone += joined * -1.0;
        self.touches.add(first, joined, weight);
        self.touches
            .add(Touch::after(lag, line.non_temporal), alone, weight);
    }
}
