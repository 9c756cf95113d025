//! The chain of waves that sets a workgroup's lifetime.
//!
//! Between two barriers the longest wave holds the others up, and it need not be the same each time.
//! A barrier that stands for several has the wave's work since the one before spread evenly over them.

/// A chain stands out if it is this many times as long as the workgroup's mean wave.
const STANDS_OUT: f64 = 1.05;
/// Weighted counts of barriers that differ by less than this are the same.
const ROUNDING: f64 = 1e-3;

/// How far a wave has got as it reaches a barrier.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Arrival {
    pub barriers: f64,
    pub length: f64,
}

/// One wave's arrivals at its barriers, and its length in all.
pub(super) struct Progress<'a> {
    pub arrivals: &'a [Arrival],
    pub length: f64,
}

/// If the chain stands out: the longest wave, and how many times its length the chain is.
pub(super) fn chain(waves: &[Progress<'_>]) -> Option<(u32, f64)> {
    let mean = waves.iter().map(|wave| wave.length).sum::<f64>() / waves.len() as f64;
    let lengths = (0..).zip(waves.iter().map(|wave| wave.length));
    let (wave, most) = lengths.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let chain = between_barriers(waves).max(most);
    (chain > STANDS_OUT * mean).then_some((wave, chain / most))
}

/// The sum of the longest stretch before each barrier, and after the last.
fn between_barriers(waves: &[Progress<'_>]) -> f64 {
    let arrivals = waves.iter().flat_map(|wave| wave.arrivals);
    let mut marks: Vec<f64> = arrivals.map(|arrival| arrival.barriers).collect();
    marks.sort_by(f64::total_cmp);
    marks.dedup();
    let mut longest = vec![0.0_f64; marks.len() + 1];
    for wave in waves {
        let ends = marks.iter().map(|&barriers| wave.length_at(barriers));
        let mut start = 0.0;
        for (longest, end) in longest.iter_mut().zip(ends.chain([wave.length])) {
            *longest = longest.max(end - start);
            start = end;
        }
    }
    longest.iter().sum()
}

impl Progress<'_> {
    /// How far it has got after so many barriers. Past its last one, it runs to its end.
    fn length_at(&self, barriers: f64) -> f64 {
        let reached =
            (self.arrivals).partition_point(|arrival| arrival.barriers < barriers - ROUNDING);
        let Some(next) = self.arrivals.get(reached) else {
            return self.length;
        };
        let last = self.arrivals[..reached].last().copied().unwrap_or_default();
        let share = (barriers - last.barriers) / (next.barriers - last.barriers).max(ROUNDING);
        last.length + (next.length - last.length) * share.min(1.0)
    }
}
