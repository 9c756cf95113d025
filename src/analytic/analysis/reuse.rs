//! Turns how long ago a line was touched into how much data has passed through the L2 since.
//!
//! Time is counted in workgroups dispatched. If a workgroup's requests follow the last touch of
//! their lines by `d₁, d₂, …`, a window of `w` workgroups holds `Σ min(w, dᵢ)` distinct lines,
//! because a request brings a new line unless that last touch lies in the window too.

use super::stage::Lag;
use crate::device::Structure;
use crate::hardware::coalesce::SECTOR_BYTES;
use crate::units::Bytes;
use crate::work::{Lines, Reuse, Scatter, Toucher, Visits};

/// Mantissa bits of a window that tell its bin: eight bins to the octave.
const BIN_BITS: u32 = 3;

/// Windows this close, on a log scale, may be the same one in two bins.
const NEAR: f64 = 0.15;

/// The means of the four quarters of a normal distribution.
const QUARTILES: [f64; 4] = [-1.271, -0.325, 0.325, 1.271];

/// One of the counts of some lines.
pub(super) type Field = fn(&mut Lines) -> &mut f64;

/// How a request relates to the last touch of its line.
#[derive(Debug, Clone, Copy)]
pub(super) struct Touch {
    /// The time since, or infinity for a first touch.
    pub window: f64,
    /// Its standard deviation, where nothing keeps the two touches in step.
    pub jitter: f64,
    pub toucher: Toucher,
    pub non_temporal: bool,
}

impl Touch {
    /// A workgroup's first touch of a line, which an earlier one may have touched.
    pub fn after(lag: Lag, non_temporal: bool) -> Self {
        Self {
            window: lag.mean.into(),
            jitter: lag.jitter.into(),
            toucher: Toucher::Earlier,
            non_temporal,
        }
    }

    /// The share of its lifetime for which the workgroup is resident with the one before.
    fn overlap(self, resident: f64) -> f64 {
        match self.toucher {
            Toucher::Earlier => (1.0 - self.window / resident).max(0.0),
            _ => 0.0,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Histogram {
    /// In order, and the bin of each, which keeps the window of its first member.
    keys: Vec<u64>,
    bins: Vec<(Touch, Lines)>,
    /// The place of the latest addition, where the next one most likely belongs too.
    latest: usize,
}

impl Histogram {
    #[inline]
    pub fn add(&mut self, touch: Touch, lines: Lines, weight: f64) {
        *self.bin(touch) += lines * weight;
    }

    #[inline]
    pub fn bin(&mut self, touch: Touch) -> &mut Lines {
        let bin = |time: f64, bits| time.to_bits() >> (f64::MANTISSA_DIGITS - 1 - bits);
        let bin = bin(touch.window, BIN_BITS) << 16 | bin(touch.jitter, 0);
        let key = bin << 3 | (touch.toucher as u64) << 1 | u64::from(touch.non_temporal);
        if self.keys.get(self.latest) != Some(&key) {
            self.latest = self.place(key, touch);
        }
        &mut self.bins[self.latest].1
    }

    pub fn is_empty(&self) -> bool {
        self.bins.is_empty()
    }

    fn place(&mut self, key: u64, touch: Touch) -> usize {
        self.keys.binary_search(&key).unwrap_or_else(|place| {
            self.keys.insert(place, key);
            self.bins.insert(place, (touch, Lines::default()));
            place
        })
    }

    /// Adds another's requests `weight` times, with their windows multiplied by `stretch`.
    pub fn merge(&mut self, other: &Self, stretch: f64, weight: f64) {
        for &(touch, lines) in &other.bins {
            let window = touch.window * stretch;
            self.add(Touch { window, ..touch }, lines, weight);
        }
    }

    /// Lets up to `touched` of the lines that have about this window have another touch instead.
    pub fn replace(&mut self, window: f64, instead: Touch, touched: f64) {
        let apart = |at: &usize| (self.bins[*at].0.window / window).ln().abs();
        let near =
            (0..self.bins.len()).filter(|at| apart(at) < NEAR && self.bins[*at].1.touched > 0.0);
        if let Some(at) = near.min_by(|a, b| apart(a).total_cmp(&apart(b))) {
            let lines = self.bins[at].1;
            let share = (touched / lines.touched).min(1.0);
            self.bins[at].1 = lines * (1.0 - share);
            self.add(instead, lines, share);
        }
    }

    /// The same requests, with no window longer than this.
    pub fn within(&self, longest: f64) -> Self {
        let mut shortened = Self::default();
        for &(touch, lines) in &self.bins {
            let window = touch.window.min(longest);
            shortened.add(Touch { window, ..touch }, lines, 1.0);
        }
        shortened
    }

    /// Adds another's requests, spread by their jitter and with the visits that `visits` gives.
    pub fn merge_settled(&mut self, other: &Self, visits: impl Fn(Lines) -> Visits) {
        for &(touch, mut lines) in &other.bins {
            lines.visits = visits(lines);
            let spread = if touch.jitter > 0.0 {
                &QUARTILES[..]
            } else {
                &[0.0]
            };
            for deviation in spread {
                let window = (touch.window + deviation * touch.jitter).abs();
                self.add(
                    Touch { window, ..touch },
                    lines,
                    (spread.len() as f64).recip(),
                );
            }
        }
    }

    pub fn stretched(&self, stretch: f64) -> Self {
        let mut stretched = Self::default();
        stretched.merge(self, stretch, 1.0);
        stretched
    }

    /// Adds the scattered requests that a launch makes to one buffer. A line is fetched in parts and
    /// written in sectors, and each of those has a first touch of its own. A place is within reach
    /// for this share of the launch.
    pub fn add_scattered(
        &mut self,
        (scatter, share): (Scatter, f64),
        requests: Lines,
        scale: &Scale,
    ) {
        let (part, sector) = (scale.part, Bytes(SECTOR_BYTES.into()));
        let [mut lines, mut parts, mut sectors] = [Lines::default(); 3];
        (lines.touched, lines.fetching) = (requests.touched, requests.fetching);
        lines.visits = requests.visits;
        (parts.fetched, parts.visits.reading) = (requests.fetched, requests.fetched / part);
        (sectors.dirtied, sectors.partial) = (requests.dirtied, requests.partial);
        for (requests, count, size) in [
            (lines, lines.touched, scale.line),
            (parts, parts.fetched / part, part),
            (sectors, sectors.dirtied / sector, sector),
        ] {
            let places = (scatter.slots as f64 * (scatter.spacing / size).min(1.0)).max(1.0);
            if count > 0.0 {
                let visits = count / (places * scale.dies);
                self.add_visits(scatter, requests, visits, scale.workgroups * share);
            }
        }
    }

    /// Adds requests that go to each of their places `visits` times in a launch of `workgroups`.
    fn add_visits(&mut self, scatter: Scatter, requests: Lines, visits: f64, workgroups: f64) {
        let period = workgroups / visits;
        let touch = |window| Touch {
            window,
            jitter: 0.0,
            toucher: Toucher::Random,
            non_temporal: false,
        };
        if scatter.cyclic {
            self.add(touch(f64::INFINITY), requests, (1.0 / visits).min(1.0));
            self.add(touch(period), requests, (1.0 - 1.0 / visits).max(0.0));
            return;
        }
        // Gaps between random visits are exponential, but only those that fit in the launch occur.
        let longer = |periods: f64| {
            let periods = periods.min(visits);
            let fitting = (-periods).exp() * (visits - periods + (periods - visits).exp_m1());
            fitting.max(0.0) / visits
        };
        self.add(touch(f64::INFINITY), requests, 1.0 - longer(0.0));
        let edge = |step: i32| 2f64.powf(f64::from(step) / 2.0);
        for step in -24..8 {
            let from = if step == -24 { 0.0 } else { edge(step) };
            let middle = (edge(step) * edge(step + 1)).sqrt();
            self.add(
                touch(period * middle),
                requests,
                longer(from) - longer(edge(step + 1)),
            );
        }
    }

    /// The requests that are the first for their lines.
    pub fn first(&self) -> Lines {
        let mut first = Lines::default();
        for &(_, lines) in self
            .bins
            .iter()
            .filter(|(touch, _)| touch.window.is_infinite())
        {
            first += lines;
        }
        first
    }

    /// How much of one count falls to first touches, and how much to the others.
    pub fn first_and_later(&self, field: Field) -> [f64; 2] {
        let mut counts = [0.0; 2];
        for &(touch, mut lines) in &self.bins {
            counts[usize::from(touch.window.is_finite())] += *field(&mut lines);
        }
        counts
    }

    /// Makes a share of the later touches first ones, in one count. A negative share does the reverse.
    pub fn make_first(&mut self, field: Field, share: f64) {
        for (touch, mut lines) in self.bins.clone() {
            if touch.window.is_finite() {
                let mut moved = Lines::default();
                *field(&mut moved) = *field(&mut lines) * share;
                self.add(touch, moved, -1.0);
                self.add(Touch::after(Lag::NEVER, touch.non_temporal), moved, 1.0);
            }
        }
    }

    /// Keeps a share of the first touches, and takes the rest to come evenly through the launch.
    pub fn thin_first(&mut self, share: f64, workgroups: f64) {
        for (touch, lines) in std::mem::take(self).bins {
            let is_first = touch.window.is_infinite();
            self.add(touch, lines, if is_first { share } else { 1.0 });
            if is_first {
                let again = Touch {
                    window: workgroups * share,
                    jitter: 0.0,
                    toucher: Toucher::Unknown,
                    ..touch
                };
                self.add(again, lines, 1.0 - share);
            }
        }
    }

    /// Of the reads that `members` workgroups make of one buffer, those that find their line still
    /// on its way for the first to want it. That is any sharer in the first generation, and after
    /// that the sharers who are resident with a line's first reader.
    pub fn following(&self, members: f64, resident: f64) -> Bytes {
        let (mut together, mut windows) = (Bytes(0.0), Bytes(0.0));
        for (touch, lines) in &self.bins {
            let read = lines.fetched * touch.overlap(resident);
            if read.0 > 0.0 {
                together += read;
                windows += read * touch.window;
            }
        }
        let sharers = resident * (together / windows.max(Bytes(1.0)));
        (self.first().fetched * sharers)
            .max(together * (resident / members))
            .min(together)
    }

    /// The distinct lines in a window. Non-temporal ones evict each other, so they take one way at most.
    fn lines_within(&self, window: f64, scale: &Scale) -> f64 {
        let mut within = [0.0; 2];
        for (touch, lines) in &self.bins {
            within[usize::from(touch.non_temporal)] += lines.touched * touch.window.min(window);
        }
        let [kept, passing] = within;
        (kept + passing.min(kept / scale.ways)) / scale.workgroups
    }

    /// The lines that must have been touched for the longest reuse between workgroups to occur.
    pub fn lines_reused(&self, workgroups: f64) -> Lines {
        let shared = self
            .bins
            .iter()
            .filter(|(touch, _)| touch.toucher == Toucher::Earlier && touch.window.is_finite());
        let mut reused = Lines::default();
        shared.for_each(|&(touch, lines)| reused += lines * (touch.window / workgroups));
        reused
    }

    /// Its reuses, in a launch whose requests are all in `whole`.
    pub fn reuses(&self, whole: &Self, scale: &Scale) -> Vec<Reuse> {
        let reused = self
            .bins
            .iter()
            .filter(|(touch, lines)| touch.window.is_finite() && *lines != Lines::default());
        let reuse = |&(touch, lines): &(Touch, Lines)| {
            let passed = scale.line * whole.lines_within(touch.window, scale);
            // A non-temporal line has one way of its set to live in.
            let haste = if touch.non_temporal { scale.ways } else { 1.0 };
            Reuse {
                lines,
                distance: passed.min(scale.footprint) * haste,
                concurrent: touch.overlap(scale.resident) * f64::from(touch.jitter == 0.0),
                toucher: touch.toucher,
            }
        };
        reused.map(reuse).collect()
    }
}

/// What turns windows into distances.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub line: Bytes,
    /// The part of a line that is fetched singly.
    pub part: Bytes,
    pub ways: f64,
    /// Workgroups in the launch, and on the device at once.
    pub workgroups: f64,
    pub resident: f64,
    /// The dies that each keep their own copy of a line.
    pub dies: f64,
    pub footprint: Bytes,
}

impl Scale {
    /// The L2s that workgroups go to in turn: one where they are taken together.
    pub fn l2_count(&self, device: &Structure) -> u32 {
        if self.dies > 1.0 { device.chip.dies } else { 1 }
    }
}
