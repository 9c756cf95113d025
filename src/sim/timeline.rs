//! A record of a run, bounded in size.

use super::dispatch::Layout;
use super::l2::L2;
use super::wave::Wave;
use crate::prediction::{Sample, Span, Stall, Timeline};
use crate::units::{Cycles, Megahertz};

/// The most waves recorded, and the most stalls, which are those of the first compute unit.
const MAX_WAVES: usize = 50_000;
const MAX_STALLS: usize = 30_000;
/// The most samples of the whole device, and of all channels' queues together.
const MAX_SAMPLES: usize = 1024;
const MAX_CHANNEL_SAMPLES: usize = 16_384;

pub(super) struct Recorder {
    layout: Layout,
    timeline: Timeline,
    /// The least time between samples.
    interval: Cycles,
}

impl Recorder {
    pub fn new(layout: Layout, clock: Megahertz) -> Self {
        Self {
            layout,
            timeline: Timeline {
                clock,
                waves: Vec::new(),
                waves_left_out: 0,
                stalls: Vec::new(),
                samples: Vec::new(),
                jumps: Vec::new(),
            },
            interval: Cycles(0.0),
        }
    }

    fn span(&self, wave: &Wave<'_>, id: usize, start: Cycles, end: Cycles) -> Span {
        Span {
            cu: wave.cu,
            slot: self.layout.wave_slot_of(id),
            start,
            end,
        }
    }

    #[cold]
    pub fn stall(&mut self, wave: &Wave<'_>, id: usize, stall: Stall, until: Cycles) {
        let room =
            wave.dispatch_order < MAX_WAVES as u64 && self.timeline.stalls.len() < MAX_STALLS;
        if room && wave.cu == 0 && stall != Stall::Executing {
            let span = self.span(wave, id, wave.time, until);
            self.timeline.stalls.push((span, stall));
        }
    }

    pub fn wave(&mut self, wave: &Wave<'_>, id: usize, workgroup: u64) {
        if wave.dispatch_order < MAX_WAVES as u64 {
            let span = self.span(wave, id, wave.started, wave.time);
            self.timeline
                .waves
                .push((span, workgroup, id % self.layout.waves));
        } else {
            self.timeline.waves_left_out += 1;
        }
    }

    /// Takes a sample if one is due. When there are too many, every other one goes.
    pub fn sample(&mut self, now: Cycles, waves: &[Wave<'_>], l2: &L2<'_>) {
        let samples = &mut self.timeline.samples;
        if samples
            .last()
            .is_some_and(|last| now < last.at + self.interval)
        {
            return;
        }
        if samples.len()
            >= MAX_SAMPLES
                .min(MAX_CHANNEL_SAMPLES / l2.channels.len())
                .max(2)
        {
            *samples = samples.drain(..).step_by(2).collect();
            self.interval = now / samples.len() as f64;
        }
        self.take_sample(now, waves, l2);
    }

    fn take_sample(&mut self, now: Cycles, waves: &[Wave<'_>], l2: &L2<'_>) {
        let resident = |wave: &&Wave<'_>| wave.started <= now && (wave.running || now < wave.time);
        let channels = l2.channels.iter().zip(&l2.memory.queued);
        self.timeline.samples.push(Sample {
            at: now,
            waves_per_cu: waves.iter().filter(resident).count() as f64 / self.layout.cus as f64,
            moved: l2.memory.dram.moved(now),
            queued: channels.map(|(l2, &memory)| [l2.queued, memory]).collect(),
        });
    }

    pub fn finish(mut self, end: Cycles, waves: &[Wave<'_>], l2: &L2<'_>) -> Timeline {
        self.timeline.samples.retain(|sample| sample.at < end);
        self.take_sample(end, waves, l2);
        // A last, empty interval takes the counters back to 0.
        self.take_sample(end + Cycles(1.0), waves, l2);
        self.timeline
    }
}
