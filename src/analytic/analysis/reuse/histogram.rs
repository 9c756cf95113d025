//! The histogram of reuse times, and the reuse distances that follow from it.
//!
//! If the requests follow the last touch of their lines by `t₁, t₂, …`, a window `w` of a launch that
//! lasts `T` holds `Σ min(w, tᵢ) / T` distinct lines, because a request brings a new line unless that
//! last touch lies in the window too (Denning and Schwartz, 1972).

use super::line::LineShape;
use crate::hardware::coalesce::SECTOR_BYTES;
use crate::units::Bytes;
use crate::work::{Lines, Reuse, ReuseSource, Scatter};

/// Mantissa bits of a time that tell its bin: eight bins to the octave.
const BIN_BITS: u32 = 3;
/// The means of the four quarters of a normal distribution.
const QUARTILES: [f64; 4] = [-1.271, -0.325, 0.325, 1.271];

/// How a request relates to the last touch of its line.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gap {
    /// The reuse time, or infinity for a compulsory miss.
    pub time: f64,
    /// Its standard deviation, where nothing keeps the two touches in step.
    pub jitter: f64,
    pub source: ReuseSource,
    pub non_temporal: bool,
}

impl Gap {
    pub fn compulsory(non_temporal: bool) -> Self {
        Self {
            time: f64::INFINITY,
            jitter: 0.0,
            source: ReuseSource::Random,
            non_temporal,
        }
    }
}

#[derive(Debug, Clone)]
struct Bin {
    /// That of its first member.
    gap: Gap,
    lines: Lines,
    /// The members' times, summed by the lines that they touch.
    times: f64,
}

impl Bin {
    fn time(&self) -> f64 {
        match self.gap.time.is_finite() && self.lines.touched > 0.0 {
            true => self.times / self.lines.touched,
            false => self.gap.time,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Histogram {
    /// In order, and the bin of each.
    keys: Vec<u64>,
    bins: Vec<Bin>,
    /// The place of the latest addition, where the next one most likely belongs too.
    latest: usize,
}

/// What turns reuse times into distances.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub shape: LineShape,
    pub ways: f64,
    /// Workgroups in the launch, and on the device at once.
    pub workgroups: f64,
    pub resident: f64,
}

impl Histogram {
    #[inline]
    pub fn add(&mut self, gap: Gap, lines: Lines, weight: f64) {
        let deviations = if gap.jitter > 0.0 {
            &QUARTILES[..]
        } else {
            &[0.0]
        };
        let lines = lines * (weight / deviations.len() as f64);
        for deviation in deviations {
            let time = (gap.time + deviation * gap.jitter).abs();
            let bin = self.bin(Gap { time, ..gap });
            bin.lines += lines;
            bin.times += time * lines.touched;
        }
    }

    #[inline]
    fn bin(&mut self, gap: Gap) -> &mut Bin {
        let time = gap.time.to_bits() >> (f64::MANTISSA_DIGITS - 1 - BIN_BITS);
        let flags = u64::from(gap.jitter > 0.0) << 1 | u64::from(gap.non_temporal);
        let key = time << 4 | (gap.source as u64) << 2 | flags;
        if self.keys.get(self.latest) != Some(&key) {
            self.latest = self.keys.binary_search(&key).unwrap_or_else(|place| {
                let (lines, times) = (Lines::default(), 0.0);
                self.keys.insert(place, key);
                self.bins.insert(place, Bin { gap, lines, times });
                place
            });
        }
        &mut self.bins[self.latest]
    }

    pub fn merge(&mut self, other: &Self, weight: f64) {
        for own in &other.bins {
            let bin = self.bin(own.gap);
            bin.lines += own.lines * weight;
            bin.times += own.times * weight;
        }
    }

    /// Adds the requests that a launch makes to one buffer by a law of chance, through so many
    /// `caches`. A line is fetched in parts and written in sectors, and each of those has a compulsory
    /// miss of its own.
    pub fn add_scattered(&mut self, law: Scatter, requests: Lines, caches: f64, scale: &Scale) {
        let (part, sector) = (scale.shape.part(), Bytes(SECTOR_BYTES.into()));
        let [mut lines, mut parts, mut sectors] = [Lines::default(); 3];
        (lines.touched, lines.activations) = (requests.touched, requests.activations);
        (parts.fetched, parts.activations.reading) = (requests.fetched, requests.fetched / part);
        (sectors.dirtied, sectors.partial) = (requests.dirtied, requests.partial);
        for (requests, count, size) in [
            (lines, lines.touched, scale.shape.size()),
            (parts, parts.fetched / part, part),
            (sectors, sectors.dirtied / sector, sector),
        ] {
            let places = (law.slots as f64 * (law.spacing / size).min(1.0)).max(1.0);
            if count > 0.0 {
                self.add_visits(
                    law.cyclic,
                    requests,
                    count / (places * caches),
                    scale.workgroups,
                );
            }
        }
    }

    /// Adds requests that go to each of their places `visits` times in a launch of `workgroups`.
    fn add_visits(&mut self, is_cyclic: bool, requests: Lines, visits: f64, workgroups: f64) {
        let (period, first) = (workgroups / visits, Gap::compulsory(false));
        let after = |time| Gap { time, ..first };
        if is_cyclic {
            self.add(first, requests, (1.0 / visits).min(1.0));
            self.add(after(period), requests, (1.0 - 1.0 / visits).max(0.0));
            return;
        }
        // Gaps between random visits are exponential, but only those that fit in the launch occur.
        let longer = |periods: f64| {
            let periods = periods.min(visits);
            let fitting = (-periods).exp() * (visits - periods + (periods - visits).exp_m1());
            fitting.max(0.0) / visits
        };
        self.add(first, requests, 1.0 - longer(0.0));
        let edge = |step: i32| 2f64.powf(f64::from(step) / 2.0);
        for step in -24..8 {
            let from = if step == -24 { 0.0 } else { edge(step) };
            let middle = (edge(step) * edge(step + 1)).sqrt();
            let share = longer(from) - longer(edge(step + 1));
            self.add(after(period * middle), requests, share);
        }
    }

    /// Lets first touches that were extrapolated go round a buffer of so many `lines` again, in a launch
    /// of so many `workgroups`.
    pub fn saturate(&mut self, lines: f64, workgroups: f64) {
        let first = self.compulsory();
        if first.touched > lines {
            let bins = self
                .bins
                .iter_mut()
                .filter(|bin| bin.gap.time.is_infinite());
            bins.for_each(|bin| bin.lines = Lines::default());
            let laps = first.touched / lines;
            self.add_visits(true, first, laps, workgroups);
        }
    }

    pub fn compulsory(&self) -> Lines {
        let mut first = Lines::default();
        let bins = self.bins.iter().filter(|bin| bin.gap.time.is_infinite());
        bins.for_each(|bin| first += bin.lines);
        first
    }

    /// The distinct lines in a window. Non-temporal ones evict each other, so they take one way at most.
    fn lines_within(&self, window: f64, scale: &Scale) -> f64 {
        let mut within = [0.0; 2];
        for bin in &self.bins {
            within[usize::from(bin.gap.non_temporal)] += bin.lines.touched * bin.time().min(window);
        }
        let [kept, passing] = within;
        (kept + passing.min(kept / scale.ways)) / scale.workgroups
    }

    pub fn reuses(&self, scale: &Scale) -> Vec<Reuse> {
        let (footprint, bins) = (self.compulsory().touched, self.bins.iter());
        let reused = bins.filter(|bin| bin.gap.time.is_finite() && bin.lines != Lines::default());
        let reuse = |bin: &Bin| {
            let (gap, time) = (bin.gap, bin.time());
            // A non-temporal line has one way of its set to live in.
            let haste = if gap.non_temporal { scale.ways } else { 1.0 };
            let can_catch_up = gap.source == ReuseSource::Other && gap.jitter == 0.0;
            Reuse {
                lines: bin.lines,
                distance: scale.shape.size()
                    * self.lines_within(time, scale).min(footprint)
                    * haste,
                concurrent: (1.0 - time / scale.resident).max(0.0) * f64::from(can_catch_up),
                source: gap.source,
            }
        };
        reused.map(reuse).collect()
    }
}
