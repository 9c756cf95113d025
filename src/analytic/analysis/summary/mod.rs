//! The summary of a launch's addresses and active lanes: piecewise affine in the workgroup's number
//! and the loops' counters, with the lanes and waves of a workgroup written out.
//!
//! Each instruction starts with one region for each tile of the strata. The largest regions are
//! fitted first, and divided until they are affine. A buffer for which too much is left over, or whose
//! summary does not add up to the bytes that the sampled workgroups access, is not affine.

mod fold;
mod lattice;
mod probe;
mod query;

pub(super) use lattice::Lattice;
pub(super) use query::Query;

use super::dispatch::Dispatch;
use super::reuse::{LineShape, Origin};
use super::totals::Totals;
use crate::Result;
use crate::hardware::coalesce::touched_blocks;
use crate::work::affine::{Axis, Tile};
use crate::work::{BUFFER_BITS, Program};
use fold::{Fit, Outcome, Wrap};
use indexmap::IndexMap;
use lattice::Digit;
use probe::{DEPTH, Key, Point, Prober, Region};
use rustc_hash::FxBuildHasher;
use std::collections::{BTreeMap, BinaryHeap};

/// The share of a buffer's accesses that its summary may leave out, and one that is not worth fitting
/// once the fits outnumber the first regions so many times.
const LEFT_OUT: f64 = 0.05;
const NEGLIGIBLE: f64 = 0.02;
const MANY_FITS: usize = 16;
/// The factor by which its bytes may differ from those of the sampled workgroups.
const DISAGREEMENT: f64 = 1.5;
/// Cuts that may give a region slivers before it is halved, and the steps that a fit counts for.
const SLIVERS: u32 = 8;
const FIT_STEPS: u64 = 40;

pub(super) struct Summary {
    pub lattices: Vec<Lattice>,
    /// The share of the buffer's accesses that they hold.
    pub coverage: f64,
}

/// One instruction in a region that is still to be fitted.
#[derive(Clone)]
struct Open {
    key: Key,
    wave: u32,
    region: Region,
    /// That of its workgroups over the mean, and the most bytes that they access at one point.
    length: f64,
    bytes: f64,
    slivers: u32,
}

impl Open {
    fn points(&self) -> f64 {
        self.region
            .axes
            .iter()
            .map(|axis| axis.count as f64)
            .product()
    }

    fn size(&self) -> f64 {
        self.points() * self.bytes
    }
}

/// What the accesses of one lattice have in common: the first workgroup, the digits and the wrap.
type Family = (u64, Vec<(u64, i64, u64, u32)>, Option<Wrap>);

/// One buffer's summary, as it is built.
#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    lattices: IndexMap<Family, Lattice, FxBuildHasher>,
    /// The bytes that those access, and the most that the regions which are not affine do.
    accessed: f64,
    left_out: f64,
}

/// The summary of each buffer that was met, or `None` if it is not affine. The `totals` are those
/// of the sampled workgroups.
pub(super) fn of(
    program: &dyn Program,
    dispatch: &Dispatch<'_>,
    totals: &Totals,
    shape: LineShape,
) -> Result<BTreeMap<u64, Option<Summary>>> {
    let round = dispatch.of_round(totals.cost);
    let (mut prober, mut builders) = (
        Prober::new(program, shape, [totals.cost, round]),
        BTreeMap::new(),
    );
    for stratum in dispatch.working.iter().filter(|own| own.touches_memory) {
        for (tile, _) in &stratum.tiles {
            survey(
                &mut prober,
                (tile, dispatch.length_of(stratum)),
                &mut builders,
            )?;
            if prober.is_spent() {
                return Ok(BTreeMap::new());
            }
        }
    }
    let mut summaries = BTreeMap::new();
    let mut builders = Vec::from_iter(builders);
    while let Some((buffer, mut builder)) = builders.pop() {
        // One that is not affine must leave the others their share of the budget.
        let limit = prober.spent + prober.left() * 2 / (2 + builders.len() as u64).min(4);
        builder.fit(&mut prober, buffer, limit)?;
        let coverage = builder.accessed / (builder.accessed + builder.left_out);
        let sampled = totals.addressed.get(&buffer).map_or(0.0, |own| own.bytes.0);
        let adds_up = sampled <= builder.accessed * DISAGREEMENT;
        let lattices = builder.lattices.into_values();
        let lattices: Option<_> = lattices.map(|lattice| lattice.finish(shape)).collect();
        let lattices = lattices.filter(|_| coverage >= 1.0 - LEFT_OUT && adds_up);
        summaries.insert(
            buffer,
            lattices.map(|lattices| Summary { lattices, coverage }),
        );
    }
    Ok(summaries)
}

/// Opens a region for each instruction that a tile's first workgroup or its last wave executes.
fn survey(
    prober: &mut Prober<'_>,
    (tile, length): (&Tile, f64),
    builders: &mut BTreeMap<u64, Builder>,
) -> Result<()> {
    let waves = prober.program.launch().waves_per_workgroup();
    let last = (tile.count() > 1).then(|| (tile.member(tile.count() - 1), waves - 1));
    let mut found = IndexMap::<_, (u32, f64, Vec<u64>), FxBuildHasher>::default();
    for (workgroup, wave) in (0..waves).map(|wave| (tile.first, wave)).chain(last) {
        for execution in &prober.survey(workgroup, wave)?.executions {
            let (access, counts) = (&execution.access, &execution.trip_counts);
            let buffer = access.active().next().unwrap_or(0) >> BUFFER_BITS;
            let (_, bytes, most) =
                (found.entry((buffer, execution.key))).or_insert((wave, 0.0, Vec::new()));
            *bytes = bytes.max(f64::from(access.width * access.lanes.count_ones() * waves));
            most.resize(most.len().max(counts.len()), 0);
            (most.iter_mut().zip(counts)).for_each(|(most, &count)| *most = count.max(*most));
        }
    }
    for ((buffer, key), (wave, bytes, trip_counts)) in found {
        let builder = builders.entry(buffer).or_default();
        match trip_counts.len() {
            ..=DEPTH => builder.open.push(Open {
                key,
                wave,
                region: Region::in_loops(tile, &trip_counts),
                length,
                bytes,
                slivers: 0,
            }),
            _ => builder.left_out = f64::INFINITY,
        }
    }
    Ok(())
}

impl Builder {
    /// Fits the largest regions until the prober has spent `limit`.
    fn fit(&mut self, prober: &mut Prober<'_>, buffer: u64, limit: u64) -> Result<()> {
        let mut open = std::mem::take(&mut self.open);
        let rank = |(place, own): (usize, &Open)| (own.size().to_bits(), place);
        let mut queue = BinaryHeap::from_iter(open.iter().enumerate().map(rank));
        let mut unfitted: f64 = open.iter().map(Open::size).sum();
        let (many, mut fits) = (open.len() * MANY_FITS, 0);
        while let Some((_, place)) = queue.pop() {
            let is_hopeless = self.left_out > LEFT_OUT * (self.accessed + unfitted + self.left_out);
            let is_done = fits > many && unfitted < NEGLIGIBLE * self.accessed;
            if is_hopeless || is_done || prober.spent > limit {
                self.left_out += unfitted;
                break;
            }
            let mut next = open[place].clone();
            next.region.axes.retain(|axis| axis.count != 1);
            let mut fit = Fit {
                prober,
                key: next.key,
                region: &next.region,
                wave: next.wave,
                halves: next.slivers >= SLIVERS,
            };
            let outcome = fit.outcome()?;
            (prober.spent, fits) = (prober.spent + FIT_STEPS, fits + 1);
            unfitted -= next.size();
            match outcome {
                _ if prober.is_spent() => self.left_out += next.size(),
                Outcome::Affine(steps, wrap) => self.add(prober, buffer, &next, &steps, wrap)?,
                Outcome::Absent => {}
                Outcome::NotAffine => self.left_out += next.size(),
                Outcome::Divided(parts, is_sliver) => {
                    unfitted += next.size();
                    for region in parts {
                        let slivers = next.slivers + u32::from(is_sliver);
                        let part = Open {
                            region,
                            slivers,
                            ..next.clone()
                        };
                        queue.push(rank((open.len(), &part)));
                        open.push(part);
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds what every wave accesses at the origin of a region that is affine.
    fn add(
        &mut self,
        prober: &mut Prober<'_>,
        buffer: u64,
        open: &Open,
        steps: &[(i64, f64)],
        wrap: Option<Wrap>,
    ) -> Result<()> {
        let Region {
            first: origin,
            axes,
        } = &open.region;
        let digit = |(axis, &(bytes, trips)): (&Axis<Point>, &(i64, f64))| Digit {
            count: axis.count,
            bytes,
            workgroups: axis.pitch.workgroup,
            trips: if axis.pitch.workgroup == 0 {
                trips as f32
            } else {
                0.0
            },
        };
        let digits = Vec::from_iter(axes.iter().zip(steps).map(digit));
        let key = |own: &Digit| (own.count, own.bytes, own.workgroups, own.trips.to_bits());
        let family = (origin.workgroup, digits.iter().map(key).collect(), wrap);
        let lattice = self
            .lattices
            .entry(family)
            .or_insert_with(|| Lattice::new(buffer, (origin.workgroup, open.length), digits, wrap));
        let mut blocks = Vec::new();
        for wave in 0..prober.program.launch().waves_per_workgroup() {
            let probe = prober.at(*origin, wave)?;
            lattice.trips = lattice.trips.max(probe.trips);
            if let Some((order, execution)) = probe.find(open.key) {
                let access = &execution.access;
                // A pointer that a select chose may lead into another buffer.
                if access
                    .active()
                    .any(|address| address >> BUFFER_BITS != buffer)
                {
                    self.left_out = f64::INFINITY;
                }
                touched_blocks(access, &mut blocks);
                let (order, parts) = (wave << 24 | order as u32, prober.shape.parts_of(&blocks));
                lattice.add(access, execution.trips, Origin::of(access, order, parts));
                self.accessed +=
                    f64::from(access.width * access.lanes.count_ones()) * open.points();
            }
        }
        if prober.is_spent() {
            self.left_out = f64::INFINITY;
        }
        Ok(())
    }
}
