//! What the other workgroups of a compute unit do to one workgroup's use of the L1.
//!
//! They leave it lines that it wants too, and while they are in step they crowd its sets.
//!
//! Blind spot: lines that workgroups of the first generation fetch for each other.

use super::l1::L1;
use super::replay::{Company, Replay};
use super::walk::{Detail, Event, Log, Streams};
use super::working::Working;
use crate::Result;
use crate::work::{AccessKind, BLOCK_BYTES};
use rustc_hash::FxHashSet;

/// The nearest workgroups that share a pilot's lines and are tried as its kin.
const SHARERS: usize = 4;
/// Kin are not tried if they would have left their lines for less than this share of the workgroups.
const LEAST_CHANCE: f64 = 0.03;

type Blocks = FxHashSet<u64>;

/// Loads that some workgroups all through the launch have in common, as the columns of a grid do.
#[derive(Clone, Copy)]
struct Kinship {
    /// The share of the workgroups that load the same as a given one, and how far back one is.
    share: f64,
    distance: u64,
}

/// One workgroup's ways through the L1.
pub(super) struct Replays {
    /// Out of step with the others, and with no luck in what they have left.
    pub usual: Replay,
    /// Each with the share of the workgroups that fare so instead.
    pub in_step: Option<(Replay, f64)>,
    pub after_kin: Option<(Replay, f64)>,
}

impl Replays {
    /// All of them, with shares that add up to 1.
    pub fn shares(&self) -> impl Iterator<Item = (&Replay, f64)> {
        let others = || self.in_step.iter().chain(&self.after_kin);
        let usual = 1.0 - others().map(|other| other.1).sum::<f64>();
        let others = others().map(|(replay, share)| (replay, *share));
        others.chain([(&self.usual, usual)])
    }
}

pub(super) struct Neighbours<'a> {
    streams: &'a Streams<'a>,
    working: &'a Working<'a>,
    /// The share of the working workgroups that are in the first generation, which starts in step.
    first_generation: f64,
    /// Whether workgroups find lines that any predecessor leaves in the L1.
    inherits: bool,
    /// Whether those of a compute unit overflow one set of its L1 while they are in step.
    crowds_a_set: bool,
    kinship: Option<Kinship>,
}

impl<'a> Neighbours<'a> {
    pub fn new(streams: &'a Streams<'a>, working: &'a Working<'a>, first_generation: f64) -> Self {
        Self {
            streams,
            working,
            first_generation,
            inherits: false,
            crowds_a_set: false,
            kinship: None,
        }
    }

    /// The other workgroups that [`Self::replays`] reads.
    pub fn logs(&self) -> u64 {
        2 * u64::from(self.inherits) + u64::from(self.kinship.is_some())
    }

    /// Finds out from a pilot what the samples must look for.
    pub fn learn(&mut self, workgroup: u64, log: &Log, company: Company) -> Result<()> {
        self.inherits = self.inherits || !self.inherited(workgroup, log)?.is_empty();
        self.crowds_a_set = self.crowds_a_set || self.overflows(workgroup, log, company)?;
        Ok(())
    }

    /// Looks for the kin of a pilot, which shares lines with the workgroups so many dispatches back.
    /// Kin come again and again at such a distance, and a stencil's neighbours do not.
    pub fn seek_kin(
        &mut self,
        (workgroup, log): (u64, &Log),
        replay: &Replay,
        sharers: &[u64],
    ) -> Result<()> {
        let longest = self.remembered(replay) * (1.0 - self.first_generation) / LEAST_CHANCE;
        let periods = sharers.iter().take(SHARERS);
        let periods =
            periods.map(|sharer| self.working.between(workgroup - sharer, workgroup).max(1));
        let periods: Vec<u64> = periods.filter(|&period| period as f64 <= longest).collect();
        if periods.is_empty() {
            return Ok(());
        }
        let own = &Blocks::from_iter(loaded(log)) - &self.inherited(workgroup, log)?;
        for period in periods {
            let distance =
                u64::from(self.streams.device.chip.cus).next_multiple_of(period) + period;
            if !own.is_disjoint(&self.loaded_before(workgroup, distance)?) {
                let share = (period as f64).recip();
                self.kinship = Some(Kinship { share, distance });
                break;
            }
        }
        Ok(())
    }

    pub fn replays(&self, workgroup: u64, log: &Log, company: Company) -> Result<Replays> {
        let play = |company, kept: &Blocks| Replay::of(log, self.streams.device, company, kept);
        let inherited = match self.inherits {
            true => self.inherited(workgroup, log)?,
            false => Blocks::default(),
        };
        let usual = play(company, &inherited);
        let in_step = self.crowds_a_set.then(|| {
            let company = Company {
                is_in_step: true,
                ..company
            };
            (play(company, &inherited), self.first_generation)
        });
        let mut after_kin = None;
        if let Some(Kinship { share, distance }) = self.kinship {
            let kept = &self.loaded_before(workgroup, distance)? | &inherited;
            let recent = self.remembered(&usual);
            let none = (1.0 - share).powf(recent.floor()) * (1.0 - share * recent.fract());
            let chance = (1.0 - none) * (1.0 - self.first_generation);
            after_kin = Some((play(company, &kept), chance));
        }
        Ok(Replays {
            usual,
            in_step,
            after_kin,
        })
    }

    /// How many such workgroups' lines an L1 holds.
    fn remembered(&self, replay: &Replay) -> f64 {
        let l1 = &self.streams.device.l1;
        l1.size.0 / f64::from(l1.line) / replay.l1.read_requests.max(1.0)
    }

    fn loaded_before(&self, workgroup: u64, distance: u64) -> Result<Blocks> {
        match self.working.before(workgroup, distance) {
            Some(earlier) => Ok(Blocks::from_iter(loaded(
                &self.streams.workgroup(earlier, Detail::Addresses)?,
            ))),
            None => Ok(Blocks::default()),
        }
    }

    /// The blocks that every workgroup loads, if so little is loaded that the L1 keeps them.
    /// Any earlier workgroup may have run on the same compute unit, so two unrelated ones are asked.
    fn inherited(&self, workgroup: u64, log: &Log) -> Result<Blocks> {
        let device = self.streams.device;
        let cus = u64::from(device.chip.cus);
        let mut common = loaded(log);
        let fits = (common.len() as u64 * BLOCK_BYTES) as f64 <= device.l1.size.0;
        if workgroup < cus || !fits {
            common.clear();
        }
        for distance in [cus, cus / 2 + 1] {
            if !common.is_empty() {
                let earlier = workgroup - distance.min(cus);
                let earlier = loaded(&self.streams.workgroup(earlier, Detail::Addresses)?);
                common.retain(|address| has(&earlier, *address));
            }
        }
        Ok(Blocks::from_iter(common))
    }

    /// Whether workgroups that start together overflow one set, as they do if their rows lie a power
    /// of two apart. Those of a compute unit are first dealt to it one round of the device apart.
    fn overflows(&self, workgroup: u64, log: &Log, company: Company) -> Result<bool> {
        let device = self.streams.device;
        let l1 = L1::new(device, 0);
        let own = first_lines(log, l1.line_bits);
        let (Some((set, count)), Some(other)) = (
            l1.crowded_set(&own, company.workgroups),
            self.working.before(workgroup, device.chip.cus.into()),
        ) else {
            return Ok(false);
        };
        let others = first_lines(
            &self.streams.workgroup(other, Detail::Addresses)?,
            l1.line_bits,
        );
        let in_set = (others.iter()).filter(|&&line| l1.set_of(line) == set && !has(&own, line));
        Ok(2 * in_set.count() >= count)
    }
}

/// Each once, in order.
fn sorted(mut all: Vec<u64>) -> Vec<u64> {
    all.sort_unstable();
    all.dedup();
    all
}

fn has(sorted: &[u64], one: u64) -> bool {
    sorted.last() >= Some(&one) && sorted[0] <= one && sorted.binary_search(&one).is_ok()
}

fn loaded(log: &Log) -> Vec<u64> {
    let loads = log
        .requests()
        .filter(|(request, _)| request.kind == AccessKind::Load && request.scatter.is_none());
    let mut all = Vec::with_capacity(log.blocks.len());
    loads.for_each(|(_, blocks)| all.extend(blocks.iter().map(|block| block.address)));
    sorted(all)
}

/// The lines that each wave's loads want the first time that they are executed.
fn first_lines(log: &Log, line_bits: u32) -> Vec<u64> {
    let (mut executed, mut lines) = (FxHashSet::default(), Vec::new());
    for entry in &log.entries {
        if let Event::Request(request) = &entry.event
            && request.kind == AccessKind::Load
            && request.scatter.is_none()
            && executed.insert((entry.wave, request.site))
        {
            let blocks = log.blocks[request.blocks.clone()].iter();
            lines.extend(blocks.map(|block| block.address >> line_bits));
        }
    }
    sorted(lines)
}
