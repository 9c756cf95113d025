//! Reads what a wave accesses at one point of its loops.

use crate::analytic::analysis::reuse::LineShape;
use crate::analytic::analysis::trips::{MAX_OUTSTANDING, TripCounter};
use crate::analytic::analysis::walk::access_steps;
use crate::work::affine::{self, Axis, Tile};
use crate::work::sampler::{BUDGET, Plan, Sampler, Step};
use crate::work::{Access, Op, Program, Space};
use crate::{Result, interrupt};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The deepest nest of loops that is summarised.
pub(super) const DEPTH: usize = 6;
/// The steps that the probes of one launch may take, and those that each counts for besides its own.
const STEPS: u64 = BUDGET / 4;
const STEPS_TO_START: u64 = 32;

/// A workgroup, and an iteration of the loop at each depth.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Point {
    pub workgroup: u64,
    pub counters: [u64; DEPTH],
}

impl affine::Point for Point {
    fn moved(self, pitch: Self, places: u64) -> Self {
        Self {
            workgroup: self.workgroup + pitch.workgroup * places,
            counters: std::array::from_fn(|at| self.counters[at] + pitch.counters[at] * places),
        }
    }
}

impl From<u64> for Point {
    fn from(workgroup: u64) -> Self {
        let counters = [0; DEPTH];
        Self {
            workgroup,
            counters,
        }
    }
}

/// A box of workgroups and loop iterations.
pub(super) type Region = Tile<Point>;

impl Region {
    /// A tile of workgroups, in a nest of loops with these trip counts.
    pub(super) fn in_loops(tile: &Tile, trip_counts: &[u64]) -> Self {
        let grid = tile.axes.iter().map(|axis| (axis.pitch.into(), axis.count));
        let loops = trip_counts.iter().enumerate().map(|(depth, &count)| {
            let mut pitch = Point::default();
            pitch.counters[depth] = 1;
            (pitch, count)
        });
        let axes = grid
            .chain(loops)
            .map(|(pitch, count)| Axis { pitch, count });
        Self {
            first: tile.first.into(),
            axes: axes.collect(),
        }
    }
}

/// A memory instruction, and which of its executions at one point this is.
pub(super) type Key = (u32, u32);

pub(super) struct Execution {
    pub key: Key,
    pub access: Access,
    /// Those of the loops around it, the outermost first.
    pub trip_counts: Vec<u64>,
    /// The round trips that its wave has made before it.
    pub trips: f64,
    /// The innermost of those loops.
    within: Option<usize>,
}

/// A loop that a probe has entered.
struct Entered {
    outer: Option<usize>,
    trip_count: u64,
    iteration: u64,
    /// The wave's round trips, global accesses and waits for those, as it began.
    before: (f64, u64, u64),
    trips_per_iteration: f64,
}

#[derive(Default)]
pub(super) struct Probe {
    /// In order of execution, and the place of the latest of each.
    pub executions: Vec<Execution>,
    places: FxHashMap<Key, usize>,
    /// The round trips of the whole wave.
    pub trips: f64,
    /// The depth and the trip count of each loop that ended before the wanted iteration.
    pub short_loops: Vec<(usize, u64)>,
    has_loops: bool,
    /// The steps that it took.
    pub cost: u64,
}

impl Probe {
    pub fn get(&self, key: Key) -> Option<&Execution> {
        self.find(key).map(|found| found.1)
    }

    /// The same, with its place in the wave.
    pub fn find(&self, key: Key) -> Option<(usize, &Execution)> {
        self.places
            .get(&key)
            .map(|&place| (place, &self.executions[place]))
    }
}

pub(super) struct Prober<'a> {
    pub program: &'a dyn Program,
    pub shape: LineShape,
    known: FxHashMap<(Point, u32), Rc<Probe>>,
    pub spent: u64,
    budget: u64,
}

impl<'a> Prober<'a> {
    /// Probes are worth only a small part of the steps that a trace of the whole `launch` would take.
    /// They get more than usual if not even a dispatch `round` can be traced.
    pub fn new(program: &'a dyn Program, shape: LineShape, [launch, round]: [f64; 2]) -> Self {
        let most = (round as u64 / 4).clamp(STEPS, 8 * STEPS);
        Self {
            program,
            shape,
            known: FxHashMap::default(),
            spent: 0,
            budget: (launch as u64 / 8).clamp(STEPS / 128, most),
        }
    }

    pub fn is_spent(&self) -> bool {
        self.spent > self.budget
    }

    pub fn left(&self) -> u64 {
        self.budget.saturating_sub(self.spent)
    }

    /// Once the budget is spent, a probe that is not known yet finds nothing.
    pub fn at(&mut self, point: Point, wave: u32) -> Result<Rc<Probe>> {
        if let Some(probe) = self.known.get(&(point, wave)) {
            return Ok(Rc::clone(probe));
        }
        let probe = Rc::new(self.read(point.workgroup, wave, Plan::At(&point.counters))?);
        self.known.insert((point, wave), Rc::clone(&probe));
        Ok(probe)
    }

    /// A wave with a few iterations from each piece of its loops, so with every instruction.
    pub fn survey(&mut self, workgroup: u64, wave: u32) -> Result<Rc<Probe>> {
        let probe = Rc::new(self.read(workgroup, wave, Plan::BRIEF)?);
        if !probe.has_loops {
            self.known
                .insert((workgroup.into(), wave), Rc::clone(&probe));
        }
        Ok(probe)
    }

    fn read(&mut self, workgroup: u64, wave: u32, plan: Plan<'_>) -> Result<Probe> {
        interrupt::check();
        let mut probe = Probe::default();
        let mut wave = Sampler::new(self.program.wave(workgroup, wave), plan, STEPS / 32);
        let (mut counter, mut accesses, mut waits) = (TripCounter::default(), 0, 0);
        let (mut loops, mut within) = (Vec::<Entered>::new(), None::<usize>);
        let (mut occurrences, mut trip_counts) = (FxHashMap::<u32, u32>::default(), Vec::new());
        while self.spent + wave.cost() <= self.budget
            && let Some(step) = wave.next()?
        {
            match step {
                Step::Op(Op::Access(access), _) if access.space == Space::Global => {
                    counter.access(access.scalar);
                    accesses += 1;
                    if access.scatter.is_none() && access.lanes != 0 {
                        let occurrence = occurrences.entry(access.site).or_default();
                        let key = (access.site, std::mem::replace(occurrence, *occurrence + 1));
                        probe.places.insert(key, probe.executions.len());
                        probe.executions.push(Execution {
                            key,
                            access: access.clone(),
                            trip_counts: trip_counts.clone(),
                            trips: counter.trips,
                            within,
                        });
                    }
                }
                Step::Op(Op::Wait(wait), _) => {
                    counter.wait(wait);
                    waits += u64::from(wait.vector.is_some());
                }
                Step::Iteration(_) => {
                    let [.., open] = wave.loops() else { continue };
                    if open.read == 1 {
                        if open.iteration >= open.trip_count {
                            probe.short_loops.push((trip_counts.len(), open.trip_count));
                        }
                        trip_counts.push(open.trip_count);
                        loops.push(Entered {
                            outer: within.replace(loops.len()),
                            trip_count: open.trip_count,
                            iteration: open.iteration,
                            before: (counter.trips, accesses, waits),
                            trips_per_iteration: 0.0,
                        });
                    } else if matches!(plan, Plan::Stretch(_)) {
                        occurrences.clear();
                    }
                }
                Step::Exit => {
                    let Some(ended) = within.map(|place| &mut loops[place]) else {
                        continue;
                    };
                    let (trips, issued) =
                        (counter.trips - ended.before.0, accesses - ended.before.1);
                    // An iteration may wait for the loads of the one before, or only for room.
                    let least = match waits > ended.before.2 {
                        true => f64::from(issued > 0),
                        false => issued as f64 / MAX_OUTSTANDING as f64,
                    };
                    ended.trips_per_iteration = trips.max(least);
                    counter.trips = ended.before.0 + trips.max(least) * ended.trip_count as f64;
                    within = ended.outer;
                    trip_counts.pop();
                }
                _ => {}
            }
        }
        for execution in &mut probe.executions {
            let around = std::iter::successors(execution.within, |&place| loops[place].outer);
            let skipped =
                around.map(|at| loops[at].iteration as f64 * loops[at].trips_per_iteration);
            execution.trips += skipped.sum::<f64>();
        }
        (probe.trips, probe.has_loops) = (counter.finish(), !loops.is_empty());
        probe.cost = STEPS_TO_START + wave.cost() + accesses * access_steps(0);
        self.spent += probe.cost;
        Ok(probe)
    }
}
