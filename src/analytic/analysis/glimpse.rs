//! Reads the accesses that single waves have in flight, as far as a budget goes.

use super::dispatch::Dispatch;
use super::totals::Totals;
use super::walk::{Log, Reader, Request};
use crate::Result;
use crate::hardware::coalesce::Block;
use crate::work::Strata;
use crate::work::sampler::BUDGET;
use std::cell::Cell;

/// The accesses of a wave that count as in flight.
const ACCESSES_IN_FLIGHT: usize = 16;
/// An instruction is passed over if it sends on less than this share of what the busiest does.
const MINOR: f64 = 0.02;
/// The steps that all glimpses of a launch may take.
const STEPS: u64 = BUDGET / 6;
/// Where in the launch's work the round is that is looked at: late, and at no round share.
const PLACE: f64 = 0.680_319_457_3;

#[derive(Default)]
pub(super) struct Glimpse {
    pub log: Log,
    passing: Vec<[f64; 2]>,
}

impl Glimpse {
    /// Each with its blocks, and the shares of them that go past the L1 and on to memory.
    pub fn requests(&self) -> impl Iterator<Item = (&Request, &[Block], [f64; 2])> {
        let requests = self.log.requests().zip(&self.passing);
        requests.map(|((request, blocks), &passing)| (request, blocks, passing))
    }
}

pub(super) struct Glimpses<'a> {
    pub reader: &'a Reader<'a>,
    pub dispatch: &'a Dispatch<'a>,
    strata: &'a Strata,
    totals: &'a Totals,
    minor: f64,
    start: u64,
    /// The waves that have been read, and their steps.
    spent: Cell<[u64; 2]>,
    /// Whether one of them has entered a loop.
    pub has_loops: Cell<bool>,
}

impl<'a> Glimpses<'a> {
    pub fn new(
        reader: &'a Reader<'a>,
        dispatch: &'a Dispatch<'a>,
        strata: &'a Strata,
        totals: &'a Totals,
    ) -> Self {
        Self {
            reader,
            dispatch,
            strata,
            totals,
            start: dispatch.round_at(PLACE),
            minor: MINOR * (totals.sites.values()).fold(0.0, |most, site| site.past_l1.max(most)),
            spent: Cell::default(),
            has_loops: Cell::default(),
        }
    }

    /// The rank of the first working workgroup of the round that is looked at.
    pub fn start(&self) -> u64 {
        self.start
    }

    pub fn is_spent(&self) -> bool {
        self.spent.get()[1] >= STEPS
    }

    /// Whether so many more waves would leave half of the budget.
    pub fn can_afford(&self, more: u64) -> bool {
        let [waves, steps] = self.spent.get();
        steps + steps / waves.max(1) * more <= STEPS / 2
    }

    /// Of the `index`th wave from the working workgroup of some rank on, at this `share` of its loops.
    pub fn wave(&self, rank: u64, index: u64, share: f64) -> Result<Glimpse> {
        if self.is_spent() {
            return Ok(Glimpse::default());
        }
        let waves = u64::from(self.reader.program.launch().waves_per_workgroup());
        let (workgroup, wave) = (
            self.dispatch.nth(rank + index / waves),
            (index % waves) as u32,
        );
        let is_minor =
            |site| (self.totals.sites.get(&site)).is_none_or(|own| own.past_l1 < self.minor);
        let log =
            (self.reader).glimpse((workgroup, wave), share, (ACCESSES_IN_FLIGHT, &is_minor))?;
        self.spent
            .update(|[waves, steps]| [waves + 1, steps + log.cost]);
        self.has_loops.update(|known| known || log.has_loops);
        let stratum = self.strata.place_of(workgroup);
        let passing = log.requests().map(|(own, _)| match is_minor(own.site) {
            true => [0.0; 2],
            false => self.totals.passing(own, stratum),
        });
        let passing = passing.collect();
        Ok(Glimpse { log, passing })
    }
}
