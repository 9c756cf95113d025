//! The chain of waves that sets a workgroup's lifetime.
//!
//! Between two barriers the longest wave holds the others up, and it need not be the same each time.
//!
//! Blind spot: waves whose loops were sampled differently are taken not to wait for each other.

/// A chain stands out if it is this many times as long as the workgroup's mean wave.
const STANDS_OUT: f64 = 1.05;

/// How far a wave has got as it reaches a barrier.
#[derive(Debug, Clone, Copy)]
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
    let chain = between_barriers(waves).unwrap_or(most).max(most);
    (chain > STANDS_OUT * mean).then_some((wave, chain / most))
}

/// The sum of the longest stretch before each barrier, and after the last.
fn between_barriers(waves: &[Progress<'_>]) -> Option<f64> {
    let fullest = waves
        .iter()
        .max_by_key(|wave| wave.arrivals.len())?
        .arrivals;
    let mut longest = vec![0.0_f64; fullest.len() + 1];
    for wave in waves {
        let mut pairs = wave.arrivals.iter().zip(fullest);
        if pairs.any(|(own, other)| own.barriers != other.barriers) {
            return None;
        }
        let ends = wave.arrivals.iter().map(|arrival| arrival.length);
        let mut start = 0.0;
        for (longest, end) in longest.iter_mut().zip(ends.chain([wave.length])) {
            *longest = longest.max(end - start);
            start = end;
        }
    }
    Some(longest.iter().sum())
}
