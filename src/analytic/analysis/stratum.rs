//! Adds the samples of one stratum of workgroups up to a [`StratumDemand`].

use super::compute_unit::Replay;
use super::placement::place;
use super::walk::Log;
use crate::device::Structure;
use crate::work::{
    Demand, Instructions, L1Traffic, L2Traffic, Launch, Locality, Origin, Requested, Strata,
    Stratum, StratumDemand, Waits,
};

/// The places in the order of dispatch that a stratum keeps.
const PLACES: u64 = 65;
/// A workgroup of at least this share of another's length is still resident as that one runs.
const LINGERING: f64 = 0.5;

/// What some waves do, summed up.
#[derive(Default, Clone)]
struct Work {
    instructions: Instructions,
    l1: L1Traffic,
    waits: Waits,
}

impl Work {
    fn add(&mut self, (issued, l1, waits): (&Instructions, L1Traffic, Waits), weight: f64) {
        self.instructions.add(issued, weight);
        self.l1 += l1 * weight;
        self.waits += waits * weight;
    }
}

/// The samples of one stratum.
#[derive(Default)]
pub(super) struct Tally {
    all: Work,
    /// As if every wave of a workgroup were like its longest.
    longest: Work,
    pub has_uneven_waves: bool,
    /// Vector instructions, for each group of SIMDs that like-numbered waves go to.
    on_simds: Vec<f64>,
    pub requests: L2Traffic,
    requested: Requested,
}

impl Tally {
    /// Adds a workgroup that stands for `weight`.
    pub fn add(&mut self, log: &Log, replay: &Replay, weight: f64, device: &Structure) {
        let all = (&log.instructions, replay.l1, replay.waits);
        self.all.add(all, weight);
        self.requests += replay.l2 * weight;
        self.requested += replay.requested * weight;
        match log.longest {
            None => self.longest.add(all, weight),
            Some(wave) => {
                let issued = &log.waves[wave as usize].instructions;
                let own = (issued, replay.longest_l1, replay.longest_waits);
                (self.longest).add(own, weight * log.waves.len() as f64 * log.turns);
                self.has_uneven_waves = true;
            }
        }
        // Waves go to the SIMDs in turn, so those that are a multiple of this apart always meet.
        let (waves, simds) = (log.waves.len(), device.cu.simds as usize);
        let period = (1..=simds).rfind(|period| simds % period == 0 && waves % period == 0);
        let period = period.unwrap_or(1);
        self.on_simds.resize(period, 0.0);
        for (number, wave) in log.waves.iter().enumerate() {
            self.on_simds[number % period] += wave.instructions.vector() * weight;
        }
    }

    fn demand(&self, work: &Work, launch: Launch, whole: &Locality) -> Demand {
        let share = self.requests.requests() / whole.requests.requests().max(f64::MIN_POSITIVE);
        let more = match self.all.l1.read_requests {
            0.0 => 1.0,
            requests => work.l1.read_requests / requests,
        };
        let locality = Locality {
            requests: self.requests * more,
            requested: self.requested * more,
            ..whole.times(share * more)
        };
        Demand {
            launch,
            instructions: Some(work.instructions.clone().into()),
            l1: Some(work.l1),
            origin: Origin::Streams {
                waits: work.waits,
                locality: Box::new(locality),
            },
            strata: Vec::new(),
            caveats: Vec::new(),
            tried: None,
            library: None,
            others: Vec::new(),
        }
    }
}

/// The strata whose members are resident for as long as those of this one, or nearly.
pub(super) fn co_resident<'a>(strata: &'a Strata, stratum: &Stratum) -> Vec<&'a Stratum> {
    let all = strata.all.iter();
    all.filter(|other| lingers(other, stratum)).collect()
}

fn lingers(other: &Stratum, beside: &Stratum) -> bool {
    other.length >= LINGERING * beside.length
}

/// The busiest SIMD's vector instructions over the mean. Long waves that move from one workgroup to
/// the next even out.
fn simd_imbalance<'a>(tallies: impl Iterator<Item = &'a Tally>) -> f64 {
    let mut on_simds = Vec::new();
    for tally in tallies {
        on_simds.resize(on_simds.len().max(tally.on_simds.len()), 0.0);
        for (sum, own) in on_simds.iter_mut().zip(&tally.on_simds) {
            *sum += own;
        }
    }
    let mean = on_simds.iter().sum::<f64>() / on_simds.len() as f64;
    let shares = on_simds.iter().map(|sum| sum / mean.max(f64::MIN_POSITIVE));
    shares.fold(1.0, f64::max)
}

/// The demand of each stratum, or none if all waves are alike. A compute unit holds `per_cu` workgroups.
pub(super) fn demands(
    strata: &Strata,
    tallies: &[Tally],
    (launch, whole): (&Launch, &Locality),
    per_cu: u64,
    device: &Structure,
) -> Vec<StratumDemand> {
    if matches!(tallies, [only] if !only.has_uneven_waves) {
        return Vec::new();
    }
    let stratum = |(stratum, tally): (&Stratum, &Tally)| {
        let launch = Launch {
            workgroups: [stratum.count, 1, 1],
            ..*launch
        };
        let places = PLACES.min(stratum.count);
        let place_of = |at: u64| {
            let rank = (stratum.count - 1) * at / (places - 1).max(1);
            Stratum::nth_among(&[stratum], rank) as f64
        };
        let all = strata.all.iter().zip(tallies);
        let beside = all.filter(|(other, _)| lingers(other, stratum));
        StratumDemand {
            demand: tally.demand(&tally.all, launch, whole),
            longest_wave: (tally.has_uneven_waves)
                .then(|| tally.demand(&tally.longest, launch, whole)),
            simd_imbalance: simd_imbalance(beside.map(|other| other.1))
                .min(simd_imbalance([tally].into_iter())),
            length: stratum.length,
            places: (0..places).map(place_of).collect(),
            lingering: LINGERING * stratum.length,
            placement: place(&co_resident(strata, stratum), per_cu, device),
        }
    };
    strata.all.iter().zip(tallies).map(stratum).collect()
}
