//! Why a row's time was missed, as far as the row itself tells. No kernel's name is looked at.

use super::scored::{Reading, Scored, is_work};
use super::stalls;
use crate::LaunchKind;
use crate::device::Evidence;
use crate::prediction::{Prediction, Uncertainty, Unit};
use crate::statistics::median;
use crate::study::Row;
use crate::work::WaveState;

/// Runs of one kernel differ by about this factor, so a smaller miss has no cause to find.
const NOISE: f64 = 1.02;
/// The part of a miss, on a log scale, that a clue has to account for.
const ENOUGH: f64 = 0.5;
/// Every counter of cycles is off by about as much as the time. One has to be off by this many
/// times more to say anything of its own.
const TELLING: f64 = 1.5;
/// The least gap in a share of a wave's life that is worth naming.
const STALL_GAP: f64 = 0.1;
/// From this share of its peak, a unit may be the limit.
const SATURATED: f64 = 0.8;
const ELAPSED_CYCLES: &str = "GRBM_GUI_ACTIVE";

/// The counters of each unit's work.
const WORK_OF: [(Unit, &[&str]); 10] = [
    (Unit::Dispatch, &["SQ_WAVES"]),
    (Unit::Valu, &["SQ_ACTIVE_INST_VALU", "SQ_INSTS_VALU"]),
    (Unit::Matrix, &["SQ_VALU_MFMA_BUSY_CYCLES"]),
    (Unit::Scalar, &["SQ_INSTS_SALU"]),
    (Unit::Lds, &["SQ_LDS_IDX_ACTIVE", "SQ_INSTS_LDS"]),
    (Unit::L1, &["TCP_TOTAL_CACHE_ACCESSES_sum"]),
    (Unit::L2, &["TCC_REQ_sum", "TCP_TCC_READ_REQ_sum"]),
    (Unit::Llc, &["TCC_EA0_RDREQ_sum", "FETCH_SIZE"]),
    (
        Unit::Dram,
        &["TCC_EA_RDREQ_sum", "FETCH_SIZE", "WRITE_SIZE"],
    ),
    (Unit::Latency, &["SQ_INSTS", "TCC_MISS_sum"]),
];

/// A piece of evidence on a miss. Each `ratio` is predicted over recorded.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Clue {
    /// The miss is no larger than runs differ by.
    Noise,
    /// The row's repeats are predicted much better, with this median ratio.
    Outlier {
        is_first: bool,
        repeats: usize,
        ratio: f64,
    },
    /// It is a process's first dispatch.
    ColdStart,
    /// The kernel's description gives a busy unit another amount of work than the card counted.
    Work { counter: String, ratio: f64 },
    /// The time is mostly the fixed cost of a launch.
    FixedCost,
    /// The cycles are right and the time is not.
    Clock { ratio: f64 },
    /// The profile lacks some counters of work.
    PartialProfile,
    /// Waves spend another share of their lives in a state.
    Stall { state: WaveState, shares: Reading },
    /// A timing counter is off the same way as the time, and by more.
    Timing { counter: String, ratio: f64 },
    /// The prediction warned of something that moves the time this way.
    Uncertain(Uncertainty),
    /// Nothing else was found, which leaves the modelled rate of the limiting unit.
    Rate { unit: Unit, ratio: f64 },
}

/// What points to a cause, the most direct first. `launches` are all rows of its kernel and grid.
pub(crate) fn clues(row: &Row, launches: &[&Row]) -> Vec<Clue> {
    let Some((prediction, ratio)) = row.prediction.as_ref().zip(time_ratio(row)) else {
        return Vec::new();
    };
    if ratio.max(ratio.recip()) < NOISE {
        return vec![Clue::Noise];
    }
    let miss = Miss {
        size: ratio.ln(),
        prediction,
        counters: Scored::of(row),
    };
    let is_short = prediction.bound == Unit::Launch;
    let is_cold = row.job.launch == LaunchKind::Cold;
    // Its counters come from other runs than its time, so they say nothing of an odd one.
    match miss.outlier(row, launches) {
        Some(outlier) if is_cold => return vec![Clue::ColdStart, outlier],
        Some(outlier) => return vec![outlier],
        None => {}
    }
    let is_partial = prediction.evidence(&row.job.device) == Evidence::PartialProfile;
    let clock = miss.clock().filter(|_| !is_short);
    let is_in_the_cycles = !is_short && clock.is_none();
    let found = [
        miss.work(),
        is_short.then_some(Clue::FixedCost),
        clock,
        is_partial.then_some(Clue::PartialProfile),
        miss.stall().filter(|_| is_in_the_cycles),
        miss.timing().filter(|_| is_in_the_cycles),
        miss.uncertainty(),
    ];
    let mut found = Vec::from_iter(found.into_iter().flatten());
    let unit = prediction.bound;
    found.extend(found.is_empty().then_some(Clue::Rate { unit, ratio }));
    found.extend(is_cold.then_some(Clue::ColdStart));
    found
}

fn time_ratio(row: &Row) -> Option<f64> {
    Some(row.predicted()? / row.job.measured?).filter(|ratio| ratio.is_normal())
}

struct Miss<'a> {
    /// The logarithm of predicted over measured time.
    size: f64,
    prediction: &'a Prediction,
    counters: Scored,
}

impl Miss<'_> {
    /// How much of the miss a ratio makes up: 1 for all of it, and below 0 if it points the other way.
    fn part(&self, ratio: f64) -> f64 {
        ratio.ln() / self.size
    }

    fn ratio(&self, counter: &str) -> Option<f64> {
        let reading = self.counters.totals.get(counter)?;
        Some(reading.predicted / reading.measured).filter(|ratio| ratio.is_normal())
    }

    /// Of some counters with their ratios, the one that is furthest off the way of the miss.
    fn furthest<'n>(
        &self,
        counters: impl Iterator<Item = (&'n str, f64)>,
        least_part: f64,
    ) -> Option<(String, f64)> {
        let (name, ratio) = counters.max_by(|a, b| self.part(a.1).total_cmp(&self.part(b.1)))?;
        (self.part(ratio) >= least_part).then(|| (name.to_owned(), ratio))
    }

    fn outlier(&self, row: &Row, launches: &[&Row]) -> Option<Clue> {
        let others = launches.iter().filter(|&&other| !std::ptr::eq(other, row));
        let ratios = Vec::from_iter(others.filter_map(|other| time_ratio(other)));
        let (repeats, ratio) = (ratios.len(), median(ratios)?);
        // Of two rows, either may be the odd one.
        (repeats > 1 && self.part(ratio) < ENOUGH).then(|| Clue::Outlier {
            is_first: std::ptr::eq(launches[0], row),
            repeats,
            ratio,
        })
    }

    /// Only a unit that limits the time, or would with the recorded work, can move it.
    fn work(&self) -> Option<Clue> {
        let matters = |unit, ratio: f64| {
            let busy = self.prediction.utilisation.of(unit).unwrap_or(0.0);
            unit == self.prediction.bound || busy / ratio >= SATURATED
        };
        let counters = WORK_OF.iter().flat_map(|&(unit, counters)| {
            let ratios = counters
                .iter()
                .filter_map(|&name| Some((name, self.ratio(name)?)));
            ratios.filter(move |&(_, ratio)| matters(unit, ratio))
        });
        let (counter, ratio) = self.furthest(counters, ENOUGH)?;
        Some(Clue::Work { counter, ratio })
    }

    fn clock(&self) -> Option<Clue> {
        let ratio = self.ratio(ELAPSED_CYCLES)?;
        (self.part(ratio).abs() < ENOUGH / 2.0).then_some(Clue::Clock { ratio })
    }

    /// The wait that the model has too much of if it is too slow, and too little of otherwise.
    fn stall(&self) -> Option<Clue> {
        let gap = |shares: &Reading| (shares.predicted - shares.measured) * self.size.signum();
        let waits = [WaveState::Ready, WaveState::Blocked].into_iter();
        let waits = waits.filter_map(|state| Some((state, stalls::share(state, &self.counters)?)));
        let (state, shares) = waits.max_by(|a, b| gap(&a.1).total_cmp(&gap(&b.1)))?;
        (gap(&shares) >= STALL_GAP).then_some(Clue::Stall { state, shares })
    }

    /// A counter of fewer cycles than the kernel lasts is too small to matter, however far off.
    fn timing(&self) -> Option<Clue> {
        let totals = &self.counters.totals;
        let elapsed = totals.get(ELAPSED_CYCLES).map_or(0.0, |one| one.measured);
        let is_stall = |name: &str| WaveState::ALL.iter().any(|state| state.counter() == name);
        let counters = totals.iter().filter(|(name, one)| {
            !is_work(name) && !is_stall(name) && one.measured.max(one.predicted) >= elapsed
        });
        let counters = counters.filter_map(|(name, _)| Some((&**name, self.ratio(name)?)));
        let (counter, ratio) = self.furthest(counters, TELLING)?;
        Some(Clue::Timing { counter, ratio })
    }

    fn uncertainty(&self) -> Option<Clue> {
        let reach = |one: &&Uncertainty| {
            let [down, up] = [one.low, one.high].map(|factor| self.part(factor.recip()));
            down.max(up)
        };
        let uncertainties = self.prediction.uncertainties.iter();
        let largest = uncertainties.max_by(|a, b| reach(a).total_cmp(&reach(b)))?;
        (reach(&largest) >= ENOUGH / 2.0).then_some(Clue::Uncertain(*largest))
    }
}
