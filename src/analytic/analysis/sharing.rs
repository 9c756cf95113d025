//! Finds which earlier workgroups touch the same lines as a given one, without running them all.
//!
//! Along each axis of the grid an instruction's address moves by a steady step, until it wraps.
//! So the number of steps back to a workgroup that reached a given address can be solved for, and
//! a wrap can be found by bisection. Every answer is only a lead, which the caller checks by
//! running that workgroup.
//!
//! Blind spots: sharing at a distance that changes through the launch, as when one instruction
//! walks an array forwards and another backwards.

use super::walk::{Detail, Streams};
use crate::Result;
use crate::work::BUFFER_BITS;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// The accesses of a wave that are followed, from its start.
const PROBED_ACCESSES: usize = 48;
/// Corrections to a solution, for a step that is only roughly steady.
const CORRECTIONS: usize = 3;
/// Leads kept for each address and axis, the nearest first.
const LEADS_PER_ADDRESS: usize = 2;

pub(super) struct Search<'a> {
    streams: &'a Streams<'a>,
    wave: u32,
    /// For each workgroup probed: each site's first address in one wave.
    probes: FxHashMap<u64, Vec<(u32, i128)>>,
}

/// A line of workgroups that goes back from one of them.
#[derive(Clone, Copy)]
struct Axis {
    start: u64,
    /// Dispatch order between neighbours, and how many neighbours there are.
    pitch: u64,
    length: u64,
}

/// A place on an axis from which a site's address falls by `step` with each workgroup back.
#[derive(Clone, Copy)]
struct Ramp {
    site: u32,
    from: u64,
    address: i128,
    step: i128,
}

/// A site's address, and its step along each axis, the longest first.
struct Lattice {
    address: i128,
    steps: Vec<(i128, Axis)>,
}

impl Lattice {
    /// The dispatches back to the workgroup in which the site comes nearest to `wanted`.
    fn solve(&self, wanted: i128) -> Option<u64> {
        let (mut left, mut distance) = (self.address - wanted, 0);
        for &(step, axis) in &self.steps {
            let back = (left as f64 / step as f64).round() as i128;
            if back.abs() >= axis.length.into() {
                return None;
            }
            left -= back * step;
            distance += back * i128::from(axis.pitch);
        }
        u64::try_from(distance)
            .ok()
            .filter(|&distance| distance > 0)
    }
}

impl<'a> Search<'a> {
    /// A search that follows the `wave`th wave of each workgroup.
    pub fn new(streams: &'a Streams<'a>, wave: u32) -> Self {
        Self {
            streams,
            wave,
            probes: FxHashMap::default(),
        }
    }

    /// How many dispatches before `workgroup` its lines may have been touched.
    pub fn leads(&mut self, workgroup: u64) -> Result<BTreeSet<u64>> {
        let launch = self.streams.program.launch();
        let [x, y, _] = launch.workgroups;
        let mut leads = BTreeSet::new();
        let axes = [1, x, x * y]
            .into_iter()
            .zip(launch.workgroup_id(workgroup));
        // A kernel may give neighbouring work to the workgroups of one die.
        let dies = u64::from(self.streams.device.chip.dies);
        for (pitch, length) in axes.chain((dies > 1).then_some((dies, workgroup / dies))) {
            if length > 0 {
                let axis = Axis {
                    start: workgroup,
                    pitch,
                    length,
                };
                leads.insert(pitch);
                leads.extend(
                    self.leads_along(axis)?
                        .into_iter()
                        .map(|steps| steps * pitch),
                );
            }
        }
        leads.extend(self.diagonal_leads(workgroup)?);
        Ok(leads)
    }

    /// Leads that lie off along several axes at once, as a stencil's do.
    fn diagonal_leads(&mut self, workgroup: u64) -> Result<BTreeSet<u64>> {
        let [x, y, z] = self.streams.program.launch().workgroups;
        let mut axes = vec![(1, x), (x, y), (x * y, z)];
        axes.retain(|&(_, count)| count > 1);
        let mut leads = BTreeSet::new();
        if axes.len() < 2 {
            return Ok(leads);
        }
        // Other waves than the one followed may share lines with any workgroup that adjoins.
        for (index, &(outer, _)) in axes.iter().enumerate() {
            for &(inner, _) in &axes[..index] {
                leads.extend([outer - inner, outer + inner]);
            }
        }
        let own = self.probe(workgroup)?.to_vec();
        let mut lattices = Vec::new();
        for &(site, address) in &own {
            lattices.push(self.lattice(workgroup, &axes, site, address)?);
        }
        for &(_, wanted) in &own {
            let reaching = lattices.iter().filter_map(|lattice| lattice.solve(wanted));
            let found: BTreeSet<u64> = reaching.collect();
            leads.extend(found.into_iter().take(LEADS_PER_ADDRESS));
        }
        Ok(leads)
    }

    fn lattice(
        &mut self,
        workgroup: u64,
        axes: &[(u64, u64)],
        site: u32,
        address: i128,
    ) -> Result<Lattice> {
        let mut steps = Vec::new();
        for &(pitch, count) in axes {
            let is_first = (workgroup / pitch).is_multiple_of(count);
            let start = if is_first {
                workgroup + pitch
            } else {
                workgroup
            };
            let length = count;
            let axis = Axis {
                start,
                pitch,
                length,
            };
            steps.extend(self.ramp(axis, 0, site)?.map(|ramp| (ramp.step, axis)));
        }
        steps.sort_by_key(|(step, _)| Reverse(step.abs()));
        Ok(Lattice { address, steps })
    }

    fn leads_along(&mut self, axis: Axis) -> Result<BTreeSet<u64>> {
        let own = self.probe(axis.start)?.to_vec();
        let mut ramps = Vec::new();
        for &(site, _) in &own {
            let Some(ramp) = self.ramp(axis, 0, site)? else {
                continue;
            };
            ramps.push(ramp);
            // Straight after a wrap, the step back is the wrap itself and the ramp lies behind it.
            match self.ramp(axis, 1, site)? {
                Some(behind) if behind.step.signum() != ramp.step.signum() => ramps.push(behind),
                _ => ramps.extend(self.after_wrap(axis, ramp)?),
            }
        }
        let mut leads = BTreeSet::new();
        for &(_, wanted) in &own {
            let mut found = BTreeSet::new();
            for &ramp in ramps
                .iter()
                .filter(|ramp| ramp.address >> BUFFER_BITS == wanted >> BUFFER_BITS)
            {
                found.extend(self.solve(axis, ramp, wanted)?);
            }
            // The address may lie between two workgroups' own, and its lines with either.
            for steps in found.into_iter().take(LEADS_PER_ADDRESS) {
                leads.extend(
                    (steps - 1..=steps + 1).filter(|steps| (1..=axis.length).contains(steps)),
                );
            }
        }
        Ok(leads)
    }

    /// The ramp that a site's address follows from `from` workgroups back, if it moves there.
    fn ramp(&mut self, axis: Axis, from: u64, site: u32) -> Result<Option<Ramp>> {
        if from >= axis.length {
            return Ok(None);
        }
        let pair = (self.address(axis, from, site)?).zip(self.address(axis, from + 1, site)?);
        let moving = pair.filter(|(address, before)| address != before);
        Ok(moving.map(|(address, before)| Ramp {
            site,
            from,
            address,
            step: address - before,
        }))
    }

    /// The ramp that starts where this one breaks off, if it does.
    fn after_wrap(&mut self, axis: Axis, ramp: Ramp) -> Result<Option<Ramp>> {
        let (mut steady, mut broken) = (1, axis.length);
        // The very first workgroups often sit out, as a boundary.
        if self.address(axis, broken, ramp.site)?.is_none() {
            broken -= broken / 16;
        }
        if self.holds(axis, ramp, broken)? {
            return Ok(None);
        }
        while broken - steady > 1 {
            let middle = steady + (broken - steady) / 2;
            if self.holds(axis, ramp, middle)? {
                steady = middle;
            } else {
                broken = middle;
            }
        }
        let address = self.address(axis, broken, ramp.site)?;
        Ok(address.map(|address| Ramp {
            from: broken,
            address,
            ..ramp
        }))
    }

    /// Whether the address has kept falling at no less than half the ramp's rate.
    fn holds(&mut self, axis: Axis, ramp: Ramp, steps: u64) -> Result<bool> {
        let expected = ramp.step * i128::from(steps);
        let fallen = self
            .address(axis, steps, ramp.site)?
            .map(|address| ramp.address - address);
        Ok(fallen.is_none_or(|fallen| (fallen - expected).abs() < expected.abs() / 2))
    }

    /// The steps back at which the ramp's site comes within a step of `wanted`.
    fn solve(&mut self, axis: Axis, ramp: Ramp, wanted: i128) -> Result<Option<u64>> {
        let (mut steps, mut address) = (ramp.from, ramp.address);
        for _ in 0..=CORRECTIONS {
            if 2 * (address - wanted).abs() <= ramp.step.abs() {
                return Ok(Some(steps).filter(|&steps| steps > 0));
            }
            let further = ((address - wanted) as f64 / ramp.step as f64).round() as i64;
            let next = steps.checked_add_signed(further);
            let Some(next) = next.filter(|next| (1..=axis.length).contains(next)) else {
                break;
            };
            steps = next;
            match self.address(axis, steps, ramp.site)? {
                Some(found) => address = found,
                None => return Ok(Some(steps)),
            }
        }
        Ok(None)
    }

    fn address(&mut self, axis: Axis, steps: u64, site: u32) -> Result<Option<i128>> {
        let probe = self.probe(axis.start - steps * axis.pitch)?;
        Ok(probe
            .iter()
            .find(|found| found.0 == site)
            .map(|found| found.1))
    }

    fn probe(&mut self, workgroup: u64) -> Result<&[(u32, i128)]> {
        if !self.probes.contains_key(&workgroup) {
            let (waves, detail) = (self.wave..self.wave + 1, Detail::First(PROBED_ACCESSES));
            let log = self.streams.log(workgroup, waves, detail)?;
            let mut probe: Vec<(u32, i128)> = Vec::new();
            for (request, blocks) in log
                .requests()
                .filter(|(request, _)| request.scatter.is_none())
            {
                // The middle lane, because guards and wraps cut at the ends.
                let Some(block) = blocks.get(blocks.len() / 2) else {
                    continue;
                };
                if probe.iter().all(|known| known.0 != request.site) {
                    let address =
                        i128::from(block.address) + i128::from(block.bytes.trailing_zeros());
                    probe.push((request.site, address));
                }
            }
            self.probes.insert(workgroup, probe);
        }
        Ok(&self.probes[&workgroup])
    }
}
