//! Workgroups that are narrower than a wave, and the same launch in wider ones.
//!
//! Only a kernel whose work-items know just their place in the grid can take another shape. Each of its
//! addresses then moves by a fixed step along each axis, so one workgroup, moved about, gives all the others.
//!
//! Blind spots: the grid's edges count as its middle does, and lanes that exchange registers go unseen.

use super::survey::Survey;
use super::transformed::analysed;
use super::trial::{NOISE, Remedy, Trial};
use crate::analytic;
use crate::input::Job;
use crate::work::sampler::rewrite::{Rewrite, Rewritten, Script, Scripted, WaveId};
use crate::work::sampler::{BUDGET, Plan, Sampler, Step};
use crate::work::{Access, Demand, KernelInfo, LaneAddresses, Launch, Op, Program, Space};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The steps of one wave after which its loops are cut short.
const EFFORT: u64 = BUDGET / 1000;

/// The best of the wider shapes.
pub(super) fn trial<'a>(
    program: &Arc<dyn Program>,
    survey: &Survey,
    demand: &Demand,
    job: &Job,
) -> Option<Trial<'a>> {
    let (device, launch) = (&*job.device, *program.launch());
    let shapes = wider(&launch);
    // Work-items that meet in the LDS have a tile in common, which the shape is a part of.
    let is_tied = (survey.sites.values()).any(|site| site.space == Space::Lds || site.is_spill);
    if shapes.is_empty() || is_tied || demand.assumes_data() || program.info().has_contents {
        return None;
    }
    let pattern = Pattern::of(&**program)?;
    let time = |demand: &Demand| analytic::time(demand, device, job.launch).ok();
    let timed = |shape: [u32; 3]| {
        let launch = Launch {
            workgroups: [0, 1, 2].map(|axis| extent(&launch, axis).div_ceil(shape[axis].into())),
            workgroup: shape,
            ..launch
        };
        let reshaped = Rewritten {
            program: program.clone(),
            info: KernelInfo {
                launch,
                ..*program.info()
            },
            rewrite: Reshaped(pattern.clone(), launch),
        };
        let demand = analysed(Arc::new(reshaped), device).ok()?;
        Some((time(&demand)?, demand))
    };
    let (_, reshaped) = (shapes.into_par_iter().filter_map(timed))
        .min_by(|a, b| a.0.0.total_cmp(&b.0.0))
        .filter(|best| time(demand).is_some_and(|now| now / best.0 >= NOISE))?;
    // Where workgroups differ, one does not stand for all, and does not give the present time either.
    let likeness = timed(launch.workgroup)?.0 / time(demand)?;
    if likeness.max(likeness.recip()) > NOISE.sqrt() {
        return None;
    }
    let overhangs = reshaped.launch.work_items() > launch.work_items();
    Some(Trial {
        kind: Remedy::WorkgroupShape,
        source: None,
        text: format!(
            "Workgroups of {} spread a wave over {} rows. Give them the shape {}{}.",
            written(launch.workgroup),
            launch.wave_size.div_ceil(launch.workgroup[0]),
            written(reshaped.launch.workgroup),
            match overhangs {
                true => ", with a guard at the grid's edge",
                false => "",
            }
        ),
        demand: Box::new(move || Ok(reshaped.clone())),
    })
}

/// The work-items of the grid along an axis.
fn extent(launch: &Launch, axis: usize) -> u64 {
    launch.workgroups[axis] * u64::from(launch.workgroup[axis])
}

/// As `--workgroup` takes it.
fn written([x, y, z]: [u32; 3]) -> String {
    match z {
        1 => format!("{x},{y}"),
        _ => format!("{x},{y},{z}"),
    }
}

/// Shapes of the same size, as wide as a wave and as the whole workgroup. They keep their depth if they can.
fn wider(launch: &Launch) -> Vec<[u32; 3]> {
    let ([x, _, z], size) = (launch.workgroup, launch.workgroup_size());
    let mut widths = vec![launch.wave_size, size];
    widths.dedup();
    widths.retain(|&width| {
        let fits = size.is_multiple_of(width) && u64::from(width) <= extent(launch, 0);
        x < width.min(launch.wave_size) && fits
    });
    let shape = |width: u32| match size / width {
        rows if rows.is_multiple_of(z) => [width, rows / z, z],
        rows => [width, rows, 1],
    };
    widths.into_iter().map(shape).collect()
}

/// A place in the grid, in work-items.
fn place(launch: &Launch, (workgroup, wave): WaveId, lane: usize) -> [i64; 3] {
    let (outer, inner) = (
        launch.workgroup_id(workgroup),
        launch.local_id(wave, lane as u32),
    );
    [0, 1, 2].map(|axis| {
        (outer[axis] * u64::from(launch.workgroup[axis]) + u64::from(inner[axis])) as i64
    })
}

/// One workgroup from the middle of a launch, and how its addresses move.
#[derive(Clone)]
struct Pattern {
    launch: Launch,
    workgroup: u64,
    /// For each instruction: the bytes from one work-item to the next, along each axis.
    steps: FxHashMap<u32, [i64; 3]>,
}

impl Pattern {
    /// `None` unless the steps from one workgroup to the next hold within a workgroup too.
    fn of(program: &dyn Program) -> Option<Self> {
        let launch = *program.launch();
        let [x, y, _] = launch.workgroups;
        let strides = [1, x, x * y];
        let middle = |axis: usize| (launch.workgroups[axis] - 1) / 2 * strides[axis];
        let workgroup = (0..3).map(middle).sum();
        let firsts = first_accesses(program, (workgroup, 0))?;
        let mut steps = FxHashMap::from_iter(firsts.keys().map(|&site| (site, [0; 3])));
        for axis in (0..3).filter(|&axis| launch.workgroups[axis] > 1) {
            let next = first_accesses(program, (workgroup + strides[axis], 0))?;
            for (site, step) in &mut steps {
                let [from, to] = [&firsts[site], next.get(site)?].map(|own| own.addresses.at(0));
                step[axis] = to.wrapping_sub(from) as i64 / i64::from(launch.workgroup[axis]);
            }
        }
        let pattern = Self {
            launch,
            workgroup,
            steps,
        };
        let holds = |wave| {
            let is_expected = |(site, access): (&u32, &Access)| {
                let at = |lane| place(&launch, (workgroup, wave), lane);
                let expected = (firsts.get(site)).and_then(|first| pattern.moved(first, 0, at));
                access.lanes == launch.lanes(wave)
                    && expected.is_some_and(|own| own.active().eq(access.active()))
            };
            first_accesses(program, (workgroup, wave))
                .is_some_and(|own| own.iter().all(is_expected))
        };
        ((0..launch.waves_per_workgroup()).all(holds)).then_some(pattern)
    }

    /// An access of one of its waves, as lanes at other places would make it.
    fn moved(&self, access: &Access, wave: u32, to: impl Fn(usize) -> [i64; 3]) -> Option<Access> {
        let (steps, first) = (self.steps.get(&access.site)?, access.active().next()?);
        let first_lane = access.lanes.trailing_zeros() as usize;
        let from = place(&self.launch, (self.workgroup, wave), first_lane);
        let addresses = LaneAddresses::from_fn(|lane| {
            let to = to(lane);
            let bytes = (0..3).map(|axis| steps[axis].wrapping_mul(to[axis] - from[axis]));
            bytes.fold(first, u64::wrapping_add_signed)
        });
        Some(Access {
            addresses,
            ..access.clone()
        })
    }
}

/// The first run of each of a wave's vector memory instructions.
fn first_accesses(
    program: &dyn Program,
    (workgroup, wave): WaveId,
) -> Option<FxHashMap<u32, Access>> {
    let mut wave = Sampler::new(program.wave(workgroup, wave), Plan::Ends, EFFORT);
    let mut firsts = FxHashMap::default();
    while let Some(step) = wave.next().ok()? {
        if let Step::Op(Op::Access(access), _) = step
            && !access.scalar
        {
            firsts.entry(access.site).or_insert_with(|| access.clone());
        }
    }
    Some(firsts)
}

/// The pattern in every workgroup of another launch.
struct Reshaped(Pattern, Launch);

impl Rewrite for Reshaped {
    const FOLLOWS_VISITS: bool = false;

    fn original(&self, _: u64) -> u64 {
        self.0.workgroup
    }

    fn replace(&self, access: &Access, wave: WaveId, _: u64) -> Option<Script> {
        let moved = (self.0).moved(access, wave.1, |lane| place(&self.1, wave, lane))?;
        Some(Scripted::Access(moved).into())
    }
}
