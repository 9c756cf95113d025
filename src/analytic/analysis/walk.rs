//! Reads the streams of one workgroup into a log, within the analysis's budget.

use super::critical::{self, Arrival, Progress};
use super::trips::{MAX_OUTSTANDING, Outstanding};
use crate::device::Structure;
use crate::hardware::coalesce::{Block, L1Cost};
use crate::hardware::scoreboard::Scoreboard;
use crate::hardware::shape::Shapes;
use crate::units::Cycles;
use crate::work::sampler::{BUDGET, Plan, Sampler, Step, Transition};
use crate::work::{
    ACCESS_LENGTH, Access, AccessKind, Class, Instructions, Op, Program, Scatter, Space, Wait,
    Waits,
};
use crate::{Error, Result, interrupt};
use std::cell::{Cell, RefCell};
use std::ops::Range;

/// Accesses logged per wave; later ones are taken to behave like the last half of those.
const MAX_LOGGED: usize = 8192;

/// The steps that an access counts for in a budget, if it touches so many blocks.
pub(super) fn access_steps(blocks: usize) -> u64 {
    8 + 2 * blocks as u64
}

/// One global access.
#[derive(Debug, Clone)]
pub(super) struct Request {
    pub site: u32,
    pub kind: AccessKind,
    pub non_temporal: bool,
    pub coherent: bool,
    pub scalar: bool,
    pub scatter: Option<Scatter>,
    /// How many executions it stands for.
    pub weight: f64,
    pub useful_bytes: u32,
    pub cost: L1Cost,
    /// Its part of [`Log::blocks`].
    pub blocks: Range<usize>,
    /// Its place in [`Log::trips`], for a load.
    pub trip: usize,
}

#[derive(Debug, Clone)]
pub(super) enum Event {
    Request(Request),
    /// The iterations that stand for others begin.
    Measure,
    /// They end, having stood for this many times their number.
    Skip {
        weight: f64,
    },
    /// A fence empties the L1.
    Acquire,
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    /// The requests that a wave has in flight together share a batch.
    pub batch: i32,
    pub wave: u32,
    pub event: Event,
}

/// What one wave did.
#[derive(Debug, Default)]
pub(super) struct WaveWork {
    pub instructions: Instructions,
    pub waits: Waits,
    /// Its part of [`Log::trips`].
    pub trips: Range<usize>,
    pub arrivals: Vec<Arrival>,
}

/// What the waves of one workgroup did.
#[derive(Debug, Default)]
pub(super) struct Log {
    pub workgroup: u64,
    pub instructions: Instructions,
    /// Active lanes, summed over vector instructions.
    pub lanes: f64,
    pub waits: Waits,
    /// How many waits each batch of loads stands for.
    pub trips: Vec<f64>,
    pub entries: Vec<Entry>,
    pub blocks: Vec<Block>,
    /// The batches of its longest wave.
    pub batches: i32,
    /// The steps that it took to read, and those that all its iterations would.
    pub cost: u64,
    pub whole_cost: f64,
    /// The most that one wave took to count and skip its loops.
    pub skipping_cost: u64,
    /// The waves that were read, and the one that stands out as the longest.
    pub waves: Vec<WaveWork>,
    pub longest: Option<u32>,
    /// How many times that wave's length the workgroup lasts, where waves take turns.
    pub turns: f64,
    pub has_loops: bool,
}

/// The most accesses to read, and which instructions are no reason to stay in a loop.
pub(super) type Wanted<'a> = (usize, &'a dyn Fn(u32) -> bool);

/// A program's waves, and the shapes of the accesses that have been read from them.
pub(super) struct Reader<'a> {
    pub program: &'a dyn Program,
    pub device: &'a Structure,
    /// Whether loops are read in full, since no iteration on real data can stand for another.
    pub is_whole: bool,
    shapes: RefCell<Shapes>,
    /// The entries and blocks of the latest wave, to make room for the next.
    latest_size: Cell<[usize; 2]>,
    /// The steps after which one workgroup is truncated.
    per_workgroup: u64,
    /// Whether anything has been left out for want of budget.
    pub is_truncated: Cell<bool>,
}

impl<'a> Reader<'a> {
    /// The budget is to last for a workgroup from each of so many `strata`.
    pub fn new(
        program: &'a dyn Program,
        device: &'a Structure,
        strata: usize,
        is_whole: bool,
    ) -> Self {
        Self {
            program,
            device,
            is_whole,
            shapes: RefCell::new(Shapes::new(device.clone())),
            latest_size: Cell::default(),
            per_workgroup: BUDGET / (2 * strata as u64).max(4),
            is_truncated: Cell::new(false),
        }
    }

    /// All waves of a workgroup, as far as the budget goes.
    pub fn workgroup(&self, workgroup: u64) -> Result<Log> {
        self.read(workgroup, Plan::FULL)
    }

    /// The same with every iteration.
    pub fn in_full(&self, workgroup: u64) -> Result<Log> {
        self.read(workgroup, Plan::ALL)
    }

    fn read(&self, workgroup: u64, plan: Plan<'_>) -> Result<Log> {
        interrupt::check();
        let waves = self.program.launch().waves_per_workgroup();
        let room = |each: usize| (each * waves as usize).min(MAX_LOGGED);
        let [entries, blocks] = self.latest_size.get().map(room);
        let mut log = Log::default();
        (log.entries, log.blocks) = (Vec::with_capacity(entries), Vec::with_capacity(blocks));
        for wave in 0..waves {
            // A wave that is truncated takes a little over its part, but one without loops cannot be.
            if log.cost > self.per_workgroup + self.per_workgroup / 4 {
                self.is_truncated.set(true);
                break;
            }
            self.wave(&mut log, (workgroup, wave), plan, (usize::MAX, &|_| false))?;
        }
        let sizes = [log.entries.len(), log.blocks.len()];
        (self.latest_size).set(sizes.map(|all| all.div_ceil(log.waves.len())));
        let progress = log.waves.iter().map(|wave| Progress {
            arrivals: &wave.arrivals,
            length: wave.length(),
        });
        if let Some((wave, turns)) = critical::chain(&Vec::from_iter(progress)) {
            (log.longest, log.turns) = (Some(wave), turns);
        }
        Ok(log)
    }

    /// Some accesses of one wave, with each nest of loops entered at this `share` of its length.
    pub fn glimpse(&self, wave: (u64, u32), share: f64, wanted: Wanted<'_>) -> Result<Log> {
        interrupt::check();
        let mut log = Log::default();
        self.wave(&mut log, wave, Plan::From(share), wanted)?;
        Ok(log)
    }

    /// Adds a wave to a log.
    fn wave(
        &self,
        log: &mut Log,
        (workgroup, wave): (u64, u32),
        plan: Plan<'_>,
        (most, is_minor): Wanted<'_>,
    ) -> Result<()> {
        log.workgroup = workgroup;
        let is_whole = self.is_whole || matches!(plan, Plan::Thinned(1.0));
        let stream = self.program.stream((workgroup, wave), !is_whole);
        let budget = self.per_workgroup / u64::from(self.program.launch().waves_per_workgroup());
        let (mut sampler, first_trip) = (Sampler::new(stream, plan, budget), log.trips.len());
        let mut walk = Walk {
            first_entry: log.entries.len(),
            log,
            shapes: &mut self.shapes.borrow_mut(),
            device: self.device,
            wave,
            work: WaveWork::default(),
            cost: 0,
            weight: 1.0,
            batch: 0,
            trip: None,
            scalar_trip: None,
            logged: 0,
            unlogged: 0.0,
            scoreboard: Scoreboard::default(),
            awaits_atomic: false,
            previous: L1Cost::default(),
            vector: Outstanding::default(),
            scalar: Outstanding::default(),
        };
        while walk.logged < most {
            // Moving the step out of its result would stall on the stores that made it.
            match sampler.next().as_ref().map_err(Error::clone)? {
                Some(Step::Op(op, weight)) => {
                    walk.weight = *weight;
                    walk.execute(op);
                    if matches!(op, Op::Access(own) if most < usize::MAX && own.space == Space::Global && is_minor(own.site))
                    {
                        sampler.disregard_access();
                    }
                }
                Some(Step::Iteration(transition)) => walk.mark(*transition),
                Some(_) => {}
                None => break,
            }
            sampler.charge(std::mem::take(&mut walk.cost));
        }
        // A wave holds its slot until all its requests are done.
        walk.weight = 1.0;
        walk.wait_for_vector(0);
        walk.spread_unlogged();
        let Walk {
            log,
            mut work,
            batch,
            ..
        } = walk;
        work.trips = first_trip..log.trips.len();
        log.batches = log.batches.max(batch).max(1);
        log.cost += sampler.cost();
        log.skipping_cost = log.skipping_cost.max(sampler.unavoidable_cost());
        log.whole_cost += work.instructions.total();
        log.instructions.add(&work.instructions, 1.0);
        log.waits += work.waits;
        log.waves.push(work);
        (self.is_truncated).update(|known| known || sampler.is_truncated);
        Ok(())
    }
}

impl WaveWork {
    /// A rough measure of its lifetime so far, in instructions.
    pub fn length(&self) -> f64 {
        let Waits {
            loads, stores, lds, ..
        } = self.waits;
        self.instructions.total() + ACCESS_LENGTH * (loads + stores + lds / 2.0)
    }
}

impl Log {
    pub fn trips_per_wave(&self) -> f64 {
        ((self.waits.loads + self.waits.stores) / self.waves.len() as f64).max(1.0)
    }

    pub fn blocks_of(&self, request: &Request) -> &[Block] {
        &self.blocks[request.blocks.clone()]
    }

    pub fn requests(&self) -> impl Iterator<Item = (&Request, &[Block])> {
        self.entries.iter().filter_map(|entry| match &entry.event {
            Event::Request(request) => Some((request, self.blocks_of(request))),
            _ => None,
        })
    }
}

struct Walk<'a> {
    log: &'a mut Log,
    shapes: &'a mut Shapes,
    device: &'a Structure,
    wave: u32,
    work: WaveWork,
    /// The steps that its accesses count for, and that the sampler has not been told of.
    cost: u64,
    first_entry: usize,
    weight: f64,
    batch: i32,
    /// The places in [`Log::trips`] of the vector and the scalar loads that are on their way.
    trip: Option<usize>,
    scalar_trip: Option<usize>,
    logged: usize,
    unlogged: f64,
    scoreboard: Scoreboard,
    awaits_atomic: bool,
    /// The cost of the latest global access, as long as it is in flight.
    previous: L1Cost,
    vector: Outstanding,
    scalar: Outstanding,
}

impl Walk<'_> {
    fn mark(&mut self, Transition { measures, measured }: Transition) {
        self.log.has_loops = true;
        let skip = measured.map(|weight| Event::Skip { weight });
        for event in skip.into_iter().chain(measures.then_some(Event::Measure)) {
            if self.logged < MAX_LOGGED {
                self.batch += i32::from(self.trip.is_none());
                let (batch, wave) = (self.batch, self.wave);
                self.log.entries.push(Entry { batch, wave, event });
            }
        }
    }

    fn execute(&mut self, op: &Op<'_>) {
        let (issued, weight) = (&mut self.work.instructions, self.weight);
        match *op {
            Op::Execute {
                class,
                count,
                lanes,
            } => {
                self.scoreboard.issue(count);
                let count = weight * f64::from(count);
                issued.by_class[class as usize] += count;
                if class.is_vector() {
                    self.log.lanes += count * f64::from(lanes);
                } else if class == Class::ScalarLoad {
                    self.issue_scalar(true);
                } else if class == Class::Acquire && self.logged < MAX_LOGGED {
                    let (batch, wave, event) = (self.batch, self.wave, Event::Acquire);
                    self.log.entries.push(Entry { batch, wave, event });
                }
            }
            Op::Matrix {
                input,
                operations,
                count,
            } => {
                let rate = self.device.matrix_rates[input as usize].max(1.0);
                let length = Cycles(f64::from(operations) / rate);
                self.work.waits.matrix += weight * self.scoreboard.issue_matrix(count, length);
                let count = weight * f64::from(count);
                issued.matrix += count;
                issued.matrix_operations[input as usize] += count * f64::from(operations);
                self.log.lanes += count * f64::from(self.device.arch().wave_size());
            }
            Op::Access(access) if access.space == Space::Lds => {
                let cost = self.shapes.of(access).0.lds;
                issued.lds += weight;
                issued.retried += weight * f64::from(access.retried);
                issued.lds_turns += weight * f64::from(cost.turns);
                issued.lds_conflicts += weight * f64::from(cost.conflicts);
                issued.lds_unaligned += weight * f64::from(cost.unaligned);
                issued.lds_float_sums +=
                    weight * f64::from(cost.turns * u32::from(access.float_sum));
                self.cost += access_steps(0);
                self.issue_scalar(false);
                (self.scoreboard).issue_lds(cost.turns - cost.unaligned, cost.conflicts);
            }
            Op::Access(access) if access.scalar => {
                issued.by_class[Class::ScalarLoad as usize] += weight;
                self.scoreboard.issue(1);
                self.issue_scalar(true);
                self.record(access);
            }
            Op::Access(access) => {
                issued.scratch += weight * f64::from(access.scratch);
                issued.retried += weight * f64::from(access.retried);
                self.issue_vector(access.kind);
                self.record(access);
            }
            Op::Wait(Wait {
                vector,
                scalar_and_lds,
            }) => {
                issued.waits += weight;
                let stalls = vector.is_some_and(|allowed| self.wait_for_vector(allowed.into()));
                match scalar_and_lds {
                    // These answers come while the wave waits for the slower one.
                    Some(allowed) if stalls => {
                        self.scalar.wait(allowed.into());
                        self.scoreboard.await_lds(allowed.into());
                        self.scalar_trip = None;
                    }
                    Some(allowed) => self.wait_for_scalar(allowed.into()),
                    None => {}
                }
                self.scoreboard.issue(1);
            }
            Op::Barrier => {
                issued.barriers += weight;
                let (barriers, length) = (issued.barriers, self.work.length());
                self.work.arrivals.push(Arrival { barriers, length });
            }
            Op::LoopStart | Op::Iteration { .. } | Op::LoopEnd => {}
        }
    }

    fn issue_scalar(&mut self, scalar_load: bool) {
        self.wait_for_scalar(MAX_OUTSTANDING - 1);
        self.scalar.issue(scalar_load);
        if scalar_load {
            self.scoreboard.count_scalar_load();
        }
    }

    fn wait_for_scalar(&mut self, allowed: usize) {
        let for_lds = self.scoreboard.await_lds(allowed);
        match self.scalar.wait(allowed) {
            Some(true) => {
                self.work.waits.scalar += self.weight;
                if let Some(trip) = self.scalar_trip.take() {
                    self.log.trips[trip] = self.weight;
                    self.batch += i32::from(self.trip.is_none());
                }
            }
            _ => self.work.waits.lds += self.weight * for_lds,
        }
    }

    /// Says whether that takes a round trip.
    fn wait_for_vector(&mut self, allowed: usize) -> bool {
        let has_stores = self.vector.awaits_faster(allowed);
        let Some(for_loads) = self.vector.wait(allowed) else {
            return false;
        };
        let hidden = self.scoreboard.await_trip();
        self.work.waits.atomics += self.weight * f64::from(std::mem::take(&mut self.awaits_atomic));
        if for_loads {
            self.work.waits.behind_stores += self.weight * f64::from(has_stores);
            self.work.waits.loads += self.weight;
            self.work.waits.shadowed += self.weight * hidden;
        } else {
            self.work.waits.stores += self.weight;
        }
        if let Some(trip) = self.trip.take() {
            self.log.trips[trip] = if for_loads { self.weight } else { 0.0 };
        }
        self.batch += 1;
        self.previous = L1Cost::default();
        true
    }

    fn issue_vector(&mut self, kind: AccessKind) {
        self.wait_for_vector(MAX_OUTSTANDING - 1);
        self.vector.issue(kind == AccessKind::Load);
        let weight = self.weight;
        match kind {
            AccessKind::Load => self.work.instructions.loads += weight,
            AccessKind::Store => self.work.instructions.stores += weight,
            AccessKind::Atomic => self.work.instructions.atomics += weight,
        }
        match kind {
            AccessKind::Load => self.scoreboard.issue_load(),
            _ => self.scoreboard.issue(1),
        }
        self.awaits_atomic |= kind == AccessKind::Atomic;
    }

    fn record(&mut self, access: &Access) {
        let (log, weight) = (&mut *self.log, self.weight);
        if self.logged == MAX_LOGGED {
            self.unlogged += weight;
            self.cost += access_steps(0);
            return;
        }
        self.logged += 1;
        let (first_block, (shape, origin)) = (log.blocks.len(), self.shapes.of(access));
        log.blocks.extend(shape.blocks_at(origin));
        self.cost += access_steps(shape.blocks.len());
        log.whole_cost += access_steps(shape.blocks.len()) as f64 * weight;
        let trip = if access.scalar {
            &mut self.scalar_trip
        } else {
            &mut self.trip
        };
        let trip = *trip.get_or_insert_with(|| {
            log.trips.push(0.0);
            log.trips.len() - 1
        });
        let request = Request {
            site: access.site,
            kind: access.kind,
            non_temporal: access.non_temporal,
            coherent: access.coherent,
            scalar: access.scalar,
            scatter: access.scatter,
            weight,
            useful_bytes: shape.useful_bytes,
            cost: shape
                .l1
                .after(std::mem::replace(&mut self.previous, shape.l1)),
            blocks: first_block..log.blocks.len(),
            trip,
        };
        let (batch, wave, event) = (self.batch, self.wave, Event::Request(request));
        log.entries.push(Entry { batch, wave, event });
    }

    /// Lets the later half of the wave's logged requests stand for those past the log's limit.
    fn spread_unlogged(&mut self) {
        if self.unlogged == 0.0 {
            return;
        }
        let entries = self.log.entries[self.first_entry..].iter_mut().rev();
        let requests = entries.filter_map(|entry| match &mut entry.event {
            Event::Request(request) => Some(request),
            _ => None,
        });
        let later: Vec<_> = requests.take(MAX_LOGGED / 2).collect();
        let factor = 1.0 + self.unlogged / later.iter().map(|request| request.weight).sum::<f64>();
        let mut scaled_trip = None;
        for request in later {
            request.weight *= factor;
            if scaled_trip.replace(request.trip) != Some(request.trip) {
                self.log.trips[request.trip] *= factor;
            }
        }
    }
}
