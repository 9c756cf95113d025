//! The conflicts that come of rows a power of two apart: in memory's banks, and in the caches' sets.
//!
//! They last only for as long as the waves stay at one place in their rows. Waves that loop drift
//! apart, except those of the first dispatch round within one compute unit, which its L1 serves in turn.
//! So where the first accesses show a conflict, a second sample takes each wave at a random point of
//! its loops. It covers several dispatch rounds, and counts how often waves that are resident together
//! meet in a bank.

use super::glimpse::Glimpses;
use super::spread::{ChannelLoad, Spread, l2_sets};
use crate::Result;
use crate::hardware::dram::{bank_of, banks};
use crate::work::AccessKind;
use crate::work::sampler::{evenly, stratified};
use std::collections::BTreeMap;

const SAMPLED_WAVES: u64 = 192;
const ROUNDS: u64 = 6;
/// Requests that meet in a bank less often than this wait for other things first.
const RARE: f64 = 1.0 / 24.0;

#[derive(Clone, Copy)]
pub(super) struct Conflicts {
    /// The chance that two reads, and two writes, meet in one group of banks.
    pub bank_shares: [f64; 2],
    pub l1_set_imbalance: f64,
    pub l2_set_imbalance: f64,
}

/// What one wave sends to memory by group of banks, and its workgroup.
type Sent = (u64, BTreeMap<usize, f64>);

impl Conflicts {
    /// Those of a launch whose waves are spread like this while they are in step.
    pub fn of(glimpses: &Glimpses<'_>, in_step: &Spread) -> Result<Self> {
        let device = glimpses.reader.device;
        let (workgroups, resident) = (glimpses.dispatch.count, glimpses.dispatch.resident);
        let waves = glimpses.reader.program.launch().waves_per_workgroup();
        let is_crowded = (in_step.banks.each_ref()).map(|loads| {
            let meetings: f64 = loads.iter().map(|load| load * load).sum();
            banks(device) > 1 && meetings > RARE * loads.iter().sum::<f64>().powi(2)
        });
        let first = Self {
            bank_shares: [0.0; 2],
            l1_set_imbalance: in_step.l1_sets,
            l2_set_imbalance: in_step.l2_sets,
        };
        let is_even = is_crowded == [false; 2] && [in_step.l1_sets, in_step.l2_sets] == [1.0; 2];
        if is_even || resident == 1 {
            return Ok(first);
        }
        let count = workgroups.min(ROUNDS * resident);
        let (start, waves) = (glimpses.start().min(workgroups - count), u64::from(waves));
        let mut sent: [Vec<Sent>; 2] = Default::default();
        let mut l1_sets = ChannelLoad::new(device.l1.tag_banks as usize, false);
        let mut l2_sets = ChannelLoad::new(l2_sets(device), false);
        for ((index, _), share) in stratified(0..count * waves, SAMPLED_WAVES).zip(evenly()) {
            let glimpse = glimpses.wave(start, index, share)?;
            let workgroup = index / waves;
            l1_sets.add_l1_misses(&glimpse, device);
            l2_sets.add_l2_misses(&glimpse, device);
            let mut loads: [BTreeMap<usize, f64>; 2] = Default::default();
            for (request, blocks, [_, past_l2]) in glimpse.requests() {
                let kind = usize::from(request.kind != AccessKind::Load);
                for block in blocks.iter().filter(|_| is_crowded[kind]) {
                    *loads[kind]
                        .entry(bank_of(block.address, device))
                        .or_default() += past_l2;
                }
            }
            for (sent, loads) in sent.iter_mut().zip(loads) {
                sent.push((workgroup, loads));
            }
        }
        let first_round = resident as f64 / workgroups as f64;
        // Without loops, a later dispatch round has moved on to other sets but crowds those as much.
        let [later, l2_set_imbalance] = match glimpses.has_loops.get() {
            true => [l1_sets.imbalance(), l2_sets.imbalance()],
            false => [in_step.l1_sets, in_step.l2_sets],
        };
        Ok(Self {
            bank_shares: sent.map(|sent| meeting_chance(&sent, resident)),
            l1_set_imbalance: later + (first.l1_set_imbalance - later) * first_round,
            l2_set_imbalance,
        })
    }
}

/// Each pair of waves counts for the share of their lifetimes that they are resident together.
fn meeting_chance(sent: &[Sent], resident: u64) -> f64 {
    let totals: Vec<f64> = sent.iter().map(|(_, loads)| loads.values().sum()).collect();
    let (mut meetings, mut pairs) = (0.0, f64::MIN_POSITIVE);
    for (at, (workgroup, own)) in sent.iter().enumerate() {
        let earlier = sent[..at].iter().zip(&totals).rev();
        for ((other, loads), total) in
            earlier.take_while(|(other, _)| workgroup - other.0 < resident)
        {
            let together = 1.0 - (workgroup - other) as f64 / resident as f64;
            let met = own
                .iter()
                .filter_map(|(bank, load)| Some(load * loads.get(bank)?));
            meetings += together * met.sum::<f64>();
            pairs += together * totals[at] * total;
        }
    }
    meetings / pairs
}
